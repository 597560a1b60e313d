import { newCursor } from '../../core/alerts/due.ts';
import { EMPTY_OUTBOX } from '../../core/alerts/outbox.ts';
import type { RunView } from '../../core/journal/view.ts';
import { keepVariables, keptVariables, readWatch, type WatchState, writeWatch } from '../store/alerts.ts';
import type { Environment } from '../store/environment.ts';
import { viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { type Choice, chooseChannel } from './channels.ts';
import { alertVariables } from './variables.ts';

/**
 * Hands a launch that is in the journal to the host's watcher. The variables are read now and never again, since an
 * agent can edit `.env`. They are kept even under `notify: none`, which `config apply` may change.
 */
export function startWatch(launch: Launch, env: Environment): void {
  const variables = alertVariables(env, launch.origin);
  if (Object.keys(variables).length === 0) return;
  const { cursor, outbox } = readWatch(launch) ?? newWatch(viewOf(launch));
  writeWatch(launch, { ...newWatch(viewOf(launch)), cursor, outbox: { ...EMPTY_OUTBOX, waiting: outbox.waiting } });
  keepVariables(launch, variables);
}

/** Where the launch's alerts go, by the variables that it has kept. */
export function keptChoice(launch: Launch): Choice {
  return chooseChannel(launch.config.report, keptVariables(launch) ?? {});
}

export function newWatch(view: RunView): WatchState {
  return { version: 1, cursor: newCursor(view, Date.now()), outbox: EMPTY_OUTBOX, failure: null, gone: null };
}
