/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Now, Overview } from '../data.ts';
import { moment } from './text/format.ts';
import { switchTheme } from './theme.ts';

interface Props {
  overview: Overview;
  now: Now;
  saved: boolean;
  lost: string | null;
}

/** It stays in view, so that the run's state and the age of the data are plain wherever the reader is. */
export function Header({ overview: { run, flow, branch, elsewhere, judged }, now, saved, lost }: Props): VNode {
  const isOld = saved && now.status !== 'stopped';
  return (
    <header class="top">
      <div class="masthead">
        <svg class="logo" viewBox="0 0 24 24" role="img" aria-label="Ouroboros">
          <path d="M19.8 8.4A8.6 8.6 0 1 1 13.5 3.5" />
          <circle cx="14.5" cy="4" r="3.2" />
        </svg>
        <strong>{run}</strong>
        <span class="where clip">
          {[!judged && flow, branch, elsewhere && `a snapshot from ${elsewhere}`].filter(Boolean).join(' · ')}
        </span>
        {saved && !isOld && <span class="saved">as of {moment(now.at)}</span>}
        <span class={`state ${lost ? 'interrupted' : isOld ? 'quiet' : now.status}`}>
          {lost ? 'out of date' : isOld ? `was ${now.status}` : now.status}
        </span>
        <button type="button" class="icon" aria-label="Switch between light and dark" onClick={switchTheme}>
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6.2" fill="none" stroke="currentColor" stroke-width="1.4" />
            <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
          </svg>
        </button>
      </div>
      <p class={`age ${lost ? 'bad' : 'quiet'}`} role="status">
        {lost &&
          `No connection since ${moment(now.at)}, when the run was ${now.status}. ${lost} The page keeps trying.`}
        {isOld && `Saved ${moment(now.at)}, while the run was ${now.status}. This file does not update.`}
      </p>
    </header>
  );
}
