import { isDeepStrictEqual } from 'node:util';
import { verdictOf } from '../../../core/journal/facts/progress.ts';
import { heldIterations } from '../../../core/journal/select.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { hasNewFeedback } from '../../forge/feedback.ts';
import { charterInForce } from '../../store/charter.ts';
import { sealConfig } from '../../store/entry-environment.ts';
import { readView } from '../../store/journal.ts';
import { type Launch, readLaunch } from '../../store/launch.ts';
import { commitsBehind, tipsToFollow } from '../../workspace/base/distance.ts';
import { isOwn } from '../../workspace/git/paths.ts';
import { branchRef, resolveCommit, runRef } from '../../workspace/git/refs.ts';
import { diffTrees } from '../../workspace/git/trees.ts';
import { readBase } from '../../workspace/land/base.ts';
import type { LaunchPlan } from '../prepare.ts';
import { hasNothingToDo } from '../task-list.ts';

/** Why this launch would only spend turns to confirm the last one, or `null` if it may have work. */
export async function whyNothingToDo(plan: LaunchPlan, base: string): Promise<string | null> {
  if (plan.list) return hasNothingToDo(plan) ? ['No task is left.', ...(plan.list.passedOver ?? [])].join(' ') : null;
  const [last, view] = [readLaunch(plan.runId), readView(plan.runId)];
  if (!last || !view || !endedDone(plan, view) || !isSameRequest(plan, last) || hasWaitingInput(view)) return null;
  if (await hasNewCode(last, base)) return null;
  if (plan.config.git.pull_request && (await hasNewFeedback(plan.origin, base, view, plan.env))) return null;
  return `The run is done, and ${base} has nothing new.`;
}

/** Under the other policies, the charter asks for work beyond its criteria. */
function endedDone({ charter, config }: LaunchPlan, view: RunView): boolean {
  const last = view.iterations.at(-1);
  const endsAtDone = charter?.exhaustion === 'report_done' || config.stop.on_done_accepted !== null;
  const isAccepted = last !== undefined && verdictOf(last) === 'done_accepted';
  return endsAtDone && isAccepted && view.criteria.every(({ met }) => met) && heldIterations(view).length === 0;
}

/** Of the flags, only `--pr` asks for something that a finished run has not done. */
function isSameRequest({ charter, config, fileConfig }: LaunchPlan, last: Launch): boolean {
  return (
    charter?.text === charterInForce(last).text &&
    isDeepStrictEqual(sealConfig(fileConfig), last.fileConfig) &&
    (!config.git.pull_request || last.config.git.pull_request)
  );
}

function hasWaitingInput({ steering, undos, feedback, iterations }: RunView): boolean {
  const last = iterations.at(-1)?.n ?? 0;
  return (
    steering.some(({ n }) => n === null) ||
    undos.some(({ after, problem }) => problem === null && (after ?? last) >= last) ||
    feedback.some(({ kind, n }) => kind !== 'ignored' && n === null)
  );
}

/** Someone has committed on the run's branch, or the base has code that it lacks. Its own work, merged, is not new. */
async function hasNewCode({ origin, run, branch, charterPath, config }: Launch, name: string): Promise<boolean> {
  const [base, tip, head] = await Promise.all([
    readBase(origin, name),
    resolveCommit(origin, branchRef(branch ?? '')),
    resolveCommit(origin, runRef(run, 'head')),
  ]);
  if (!base || !tip || tip !== head) return true;
  for (const commit of await tipsToFollow(origin, base, config.git.pull_request)) {
    if ((await commitsBehind(origin, tip, [commit])) === 0) continue;
    if ((await diffTrees(origin, tip, commit)).some(({ path }) => !isOwn(path, charterPath ?? ''))) return true;
  }
  return false;
}
