import type { StepName } from '../../core/steps.ts';
import { dispatchTasks } from '../backlog/dispatch.ts';
import { mergeTask, openBacklog } from '../backlog/merge-queue.ts';
import { runChecks } from '../checks/run-checks.ts';
import { watchTaskPullRequests } from '../forge/tasks/watch-tasks.ts';
import { settleDone, watchPullRequest } from '../forge/watch.ts';
import { awaitJobs } from '../iteration/await-jobs.ts';
import { commitWork } from '../iteration/commit-work.ts';
import { enforce } from '../iteration/enforce.ts';
import { findHeldWork } from '../iteration/held-work.ts';
import { orient } from '../iteration/orient.ts';
import { record } from '../iteration/record.ts';
import { openLoop, round } from '../iteration/round.ts';
import { flowAsk, flowShell } from '../iteration/user-flow/calls.ts';
import { enterRound } from '../iteration/user-flow/enter-round.ts';
import { pushAndClose } from '../launch/close.ts';
import { deliver } from '../launch/control.ts';
import { criticTurn, rulesCritic } from '../roles/critic.ts';
import { type Activity, concurrent, exclusive } from './activity.ts';
import { notePause, noteWait, openLaunch } from './progress.ts';
import { closing, publish } from './publish.ts';
import { actAndCommit, scribeAndRecord } from './turns.ts';

/** Every activity that a worker registers. */
export const activities: Record<StepName, Activity> = {
  openLaunch: concurrent('openLaunch', openLaunch),
  deliver: concurrent('deliver', deliver),
  noteWait: concurrent('noteWait', noteWait),
  notePause: concurrent('notePause', notePause),
  awaitJobs: concurrent('awaitJobs', awaitJobs),
  publish: concurrent('publish', publish),
  closeLaunch: concurrent('closeLaunch', closing(pushAndClose)),

  findHeldWork: exclusive('findHeldWork', findHeldWork),
  orient: exclusive('orient', orient),
  runChecks: exclusive('runChecks', runChecks),
  actorTurn: exclusive('actorTurn', actAndCommit),
  commitWork: exclusive('commitWork', commitWork),
  criticTurn: exclusive('criticTurn', criticTurn),
  rulesCritic: exclusive('rulesCritic', rulesCritic),
  enforce: exclusive('enforce', enforce),
  scribeTurn: exclusive('scribeTurn', scribeAndRecord),
  record: exclusive('record', record),

  watchPullRequest: concurrent('watchPullRequest', watchPullRequest),
  settleDone: concurrent('settleDone', settleDone),

  openLoop: concurrent('openLoop', openLoop),
  round: exclusive('round', round),

  openBacklog: exclusive('openBacklog', openBacklog),
  dispatchTasks: concurrent('dispatchTasks', dispatchTasks),
  mergeTask: concurrent('mergeTask', mergeTask),
  watchTaskPullRequests: concurrent('watchTaskPullRequests', watchTaskPullRequests),

  enterRound: exclusive('enterRound', enterRound),
  flowAsk: exclusive('flowAsk', flowAsk),
  flowShell: exclusive('flowShell', flowShell),
};
