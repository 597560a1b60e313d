/** @jsxImportSource preact */
import { render } from 'preact';
import type { Boot } from '../data.ts';
import { Page } from './page.tsx';

const boot: Boot = JSON.parse(document.getElementById('boot')?.textContent ?? '');
render(<Page boot={boot} />, document.getElementById('page') ?? document.body);
