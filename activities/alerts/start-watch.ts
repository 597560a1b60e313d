import { newCursor } from '../../core/alerts/due.ts';
import { EMPTY_OUTBOX } from '../../core/alerts/outbox.ts';
import type { RunView } from '../../core/journal/view.ts';
import { keepVariables, keptVariables, readWatch, type WatchState, writeWatch } from '../store/alerts.ts';
import type { Environment } from '../store/environment.ts';
import { viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { type ChannelChoice, chooseChannel } from './channels.ts';
import { alertVariables } from './variables.ts';

/**
 * Registers a journalled launch with the host's watcher. The variables are read only now, since an agent can edit
 * `.env`. They are saved even under `notify: none`, which `config apply` may change.
 */
export function startWatch(launch: Launch, env: Environment, variables = alertVariables(env, launch.origin)): void {
  if (Object.keys(variables).length === 0) return;
  const { cursor, outbox } = readWatch(launch) ?? newWatch(viewOf(launch));
  writeWatch(launch, { ...newWatch(viewOf(launch)), cursor, outbox: { ...EMPTY_OUTBOX, waiting: outbox.waiting } });
  keepVariables(launch, variables);
}

/** The launch's channel, from its saved variables. */
export function savedChannel(launch: Launch): ChannelChoice {
  return chooseChannel(launch.config.report, keptVariables(launch) ?? {});
}

export function newWatch(view: RunView): WatchState {
  return { cursor: newCursor(view, Date.now()), outbox: EMPTY_OUTBOX, failure: null, gone: null };
}
