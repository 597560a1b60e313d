/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Now, Overview } from '../data.ts';
import { moment } from './text/format.ts';

interface Props {
  overview: Overview;
  now: Now;
  saved: boolean;
  lost: boolean;
}

export function Header({ overview: { run, flow, branch, elsewhere, judged }, now, saved, lost }: Props): VNode {
  return (
    <header class="masthead">
      <svg class="logo" viewBox="0 0 24 24" role="img" aria-label="Ouroboros">
        <path d="M19.8 8.4A8.6 8.6 0 1 1 13.5 3.5" />
        <circle cx="14.5" cy="4" r="3.2" />
      </svg>
      <strong class="clip">{run}</strong>
      <span class="where clip">
        {[!judged && flow, branch, elsewhere && `a snapshot from ${elsewhere}`].filter(Boolean).join(' · ')}
      </span>
      {saved && <span class="saved">as of {moment(now.at)}</span>}
      <span class={`state ${lost ? 'interrupted' : now.status}`} role="status">
        {lost ? `No connection since ${moment(now.at)}` : now.status}
      </span>
      <button type="button" class="icon" aria-label="Switch between light and dark" onClick={switchTheme}>
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="8" cy="8" r="6.2" fill="none" stroke="currentColor" stroke-width="1.4" />
          <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
        </svg>
      </button>
    </header>
  );
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
}
