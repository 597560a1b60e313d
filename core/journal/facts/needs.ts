import { needsUser } from '../../limits/block.ts';
import type { BlockReason } from '../../limits/board.ts';
import { commandLine } from '../../shell.ts';
import type { RunStatus } from '../select.ts';
import type { RunView } from '../view.ts';
import { blockNeed, faultNeed, timeoutNeed } from './stalls.ts';

/** A problem that only the user can fix. `command` is what to run after dealing with `text`. */
export interface Need {
  kind: 'interrupted' | Exclude<BlockReason, 'limit' | 'reserve'> | 'fault' | 'charter_edit' | 'lost';
  text: string;
  command: string | null;
}

/** What needs the user, most urgent first. */
export function needsOf(view: RunView, status: RunStatus, now: number): Need[] {
  const needs: Need[] = [];
  if (status === 'interrupted') {
    const text = 'The run was cut off: its host is not running, as after a reboot. To continue from the same step:';
    needs.push({ kind: 'interrupted', text, command: commandLine('ouroboros', 'resume', view.run) });
  }
  if (view.stopped?.reason === 'lost') {
    const text = 'The run ended early, because the cluster no longer has its workflow. Start it again to go on.';
    needs.push({ kind: 'lost', text, command: null });
  }
  needs.push(...view.blocks.filter(needsUser).map((block) => blockNeed(view, block)));
  needs.push(...faultNeed(view, now), ...timeoutNeed(view));
  if (view.charterEdited) {
    const text = 'An edit to the charter file was set aside, so the run has not followed it. To apply it:';
    needs.push({ kind: 'charter_edit', text, command: 'ouroboros charter adopt' });
  }
  return needs;
}
