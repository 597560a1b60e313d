import { needsUser } from '../../limits/block.ts';
import type { BlockReason } from '../../limits/board.ts';
import { lateBranchFolder } from '../../pool/repository.ts';
import { commandLine } from '../../shell.ts';
import { oneLine } from '../../text.ts';
import type { RunStatus } from '../select.ts';
import { lastEndedNumber } from '../select.ts';
import type { RunView } from '../view.ts';
import { charterEditNeed } from './charter-edit.ts';
import { checkNeeds } from './checks.ts';
import { memoryNeed } from './memory-max.ts';
import { baseNeeds } from './merges.ts';
import { outageNeeds } from './outage.ts';
import { pullRequestNeeds } from './pull-request.ts';
import { pushNeed } from './pushes.ts';
import { sandboxNeeds } from './sandbox.ts';
import { blockNeed, faultNeed, timeoutNeed } from './stalls.ts';
import { taskNeeds } from './tasks.ts';
import { undoNeeds } from './undos.ts';
import { userFlowNeed } from './user-flow.ts';

/** A problem that only the user can fix. `command` is what to run after dealing with `text`. */
export interface Need {
  kind:
    | 'interrupted'
    | 'host'
    | Exclude<BlockReason, 'limit' | 'reserve'>
    | 'fault'
    | 'flow'
    | 'charter_edit'
    | 'lost'
    | 'memory'
    | 'pushed'
    | 'unpushed'
    | 'undo_refused'
    | 'base_blocked'
    | 'check_in_sandbox'
    | 'pull_request'
    | 'ci'
    | 'check_hangs'
    | 'check_fails';
  text: string;
  command: string | null;
  /** It is a need of one of a backlog's tasks. */
  ofTask?: true;
}

/** What needs the user, most urgent first. */
export function needsOf(view: RunView, status: RunStatus, now: number): Need[] {
  const needs = outageNeeds(view, status);
  needs.push(...view.blocks.filter(needsUser).map((block) => blockNeed(view, block)));
  needs.push(...faultNeed(view, now), ...timeoutNeed(view), ...unpushedNeed(view), ...checkNeeds(view));
  needs.push(...userFlowNeed(view));
  needs.push(...memoryNeed(view), ...pushNeed(view));
  needs.push(...undoNeeds(view), ...baseNeeds(view));
  needs.push(...sandboxNeeds(view));
  needs.push(...pullRequestNeeds(view, now));
  needs.push(...taskNeeds(view));
  needs.push(...charterEditNeed(view));
  return needs;
}

/** While the run is live, a push that fails is a fault like any other. */
function unpushedNeed(view: RunView): Need[] {
  const { push, stopped, checkout, host } = view;
  if (!push || !stopped || stopped.reason === 'lost' || push.through >= lastEndedNumber(view)) return [];
  const fate = push.problem ?? `It is kept in ${checkout} on ${host}.`;
  const text = `The work from iteration ${push.through + 1} on was not pushed to the run's branch by the time it stopped. ${oneLine(fate, 500)} To see what has arrived:`;
  const branches = [view.branch ?? '', `${lateBranchFolder(view.run)}/*`];
  return [{ kind: 'unpushed', text, command: commandLine('git', 'ls-remote', '--', view.repository, ...branches) }];
}
