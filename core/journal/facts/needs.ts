import { needsUser } from '../../limits/block.ts';
import type { BlockReason } from '../../limits/board.ts';
import type { RunStatus } from '../select.ts';
import type { RunView } from '../view.ts';
import { outageNeeds } from './outage.ts';
import { blockNeed, faultNeed, timeoutNeed } from './stalls.ts';

/** A problem that only the user can fix. `command` is what to run after dealing with `text`. */
export interface Need {
  kind: 'interrupted' | 'host' | Exclude<BlockReason, 'limit' | 'reserve'> | 'fault' | 'charter_edit' | 'lost';
  text: string;
  command: string | null;
}

/** What needs the user, most urgent first. */
export function needsOf(view: RunView, status: RunStatus, now: number): Need[] {
  const needs = outageNeeds(view, status);
  needs.push(...view.blocks.filter(needsUser).map((block) => blockNeed(view, block)));
  needs.push(...faultNeed(view, now), ...timeoutNeed(view));
  if (view.charterEdited) {
    const text = 'An edit to the charter file was set aside, so the run has not followed it. To apply it:';
    needs.push({ kind: 'charter_edit', text, command: 'ouroboros charter adopt' });
  }
  return needs;
}
