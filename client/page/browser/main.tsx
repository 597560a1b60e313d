/** @jsxImportSource preact */
import { render } from 'preact';
import type { Boot } from '../data.ts';
import { App } from './app.tsx';
import { restoreTheme } from './theme.ts';
import { retryWithKeptToken, takeTokens } from './tokens.ts';

restoreTheme();
const root = document.getElementById('page');
if (root) {
  const boot: Boot = JSON.parse(document.getElementById('boot')?.textContent ?? '');
  root.replaceChildren();
  render(<App boot={boot} controlToken={takeTokens(boot.access)} />, root);
} else retryWithKeptToken();
