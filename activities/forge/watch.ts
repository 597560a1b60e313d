import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { doneStands, type PullRequestNews } from '../../core/forge/state.ts';
import { failedJobs, newsOf } from '../../core/journal/facts/pull-request.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { StopReason } from '../../core/run/stop.ts';
import type { StepInput } from '../../core/steps.ts';
import { formatSpan } from '../../core/text.ts';
import { savedEnvironment } from '../store/environment.ts';
import { isHalted } from '../store/halt.ts';
import { note, notice, viewOf } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { asOpenPull, readCi, readReview } from './feedback.ts';
import { type PullRequestRun, Session } from './session.ts';
import { updatePullRequest } from './update.ts';

/** When a launch's pull request was last looked at. A new worker has none, and looks at once. */
interface Look {
  launch: string;
  at: number;
  through: number;
  refreshedAt: number;
  /** Looks in a row that met a problem. */
  failures: number;
}

const looks = new Map<string, Look>();
/** A look outlives the step that began it, and the next step waits for the same one. */
const looking = new Map<string, Promise<void>>();
export const TICK_MS = 250;
/** The wait after a problem doubles, up to this many polls. */
export const MAX_BACKOFF = 16;
/** A forge that hangs holds up a stop for no longer than this. */
export const LAST_REQUEST_MS = 15_000;

/** Lands, pushes and reads the forge after each iteration and at each poll, until there is something to tell. */
export async function watchPullRequest(
  launch: Launch,
  { known }: StepInput<'watchPullRequest'>,
  signal: AbortSignal,
): Promise<PullRequestNews> {
  // A look that has begun runs to its end, so that a new execution of the workflow does not start the checks again.
  const aborted = once(signal, 'abort');
  for (;;) {
    const view = viewOf(launch);
    const last = looks.get(launch.runId);
    const isOn = view.keepsPullRequest && !view.stopped && view.launch === launch.id;
    if (isOn && isDue(launch, view, last) && !isHalted(launch)) await Promise.race([sharedLook(launch, last), aborted]);
    signal.throwIfAborted();
    const news = newsOf(viewOf(launch), looks.get(launch.runId)?.through ?? 0);
    if (!isDeepStrictEqual(news, known) || view.stopped) return news;
    await sleep(TICK_MS, undefined, { signal });
  }
}

function isDue(launch: Launch, view: RunView, last: Look | undefined): boolean {
  if (last?.launch !== launch.id || last.through !== lastEndedNumber(view)) return true;
  if (Math.max(view.refreshedAt, view.appliedAt) !== last.refreshedAt) return true;
  const polls = Math.min(2 ** Math.max(0, last.failures - 1), MAX_BACKOFF);
  return Date.now() >= (view.pullRequest?.problem?.until ?? last.at + polls * launch.config.git.ci_poll);
}

function sharedLook(launch: Launch, last: Look | undefined): Promise<void> {
  const { runId } = launch;
  const shared = looking.get(runId) ?? look(launch, last).finally(() => looking.delete(runId));
  looking.set(runId, shared);
  return shared;
}

async function look(launch: Launch, last: Look | undefined): Promise<void> {
  Object.assign(launch, readLaunch(launch.runId));
  const view = viewOf(launch);
  const { problem } = await Session.hold(runOf(launch, view), async (session) => {
    const github = await updatePullRequest(session);
    const pull = asOpenPull(session.state);
    if (!github || !pull) return;
    // A token may be allowed to read the one and not the other.
    await session.attempt(() => readReview(launch, github, pull));
    session.save(await readCi(launch, github, pull));
  });
  looks.set(launch.runId, {
    ...{ launch: launch.id, at: Date.now(), through: lastEndedNumber(view) },
    refreshedAt: Math.max(view.refreshedAt, view.appliedAt),
    failures: problem ? (last?.failures ?? 0) + 1 : 0,
  });
}

/** Pushes the last kept work, and says in the body how the run ended. Nothing that goes wrong here keeps a run from stopping. */
export async function finishPullRequest(launch: Launch, reason: StopReason): Promise<void> {
  try {
    await looking.get(launch.runId)?.catch(() => {});
    const view = { ...viewOf(launch), stopped: { at: Date.now(), reason } };
    await Session.hold(runOf(launch, view), async (session) => {
      await updatePullRequest(session, { timeout: LAST_REQUEST_MS });
    });
  } catch {
    // The journal could not be written. The stopped run says that its last work was not pushed.
  }
  looks.delete(launch.runId);
}

function runOf(launch: Launch, view: RunView): PullRequestRun {
  return { source: launch, root: launch.origin, view, env: savedEnvironment(launch.runId) };
}

/** Journals how the wait of an accepted "done" ended. */
export function settleDone(launch: Launch, { iteration: n, outcome }: StepInput<'settleDone'>): null {
  const objection =
    outcome === 'red'
      ? `The goal is not done while CI fails on the pull request (${failedJobs(viewOf(launch))}).`
      : 'The goal is not done while a comment on the pull request has not been taken up.';
  if (outcome === 'timeout') {
    const text = `CI gave no result within ${formatSpan(launch.config.git.ci_wait)} (git.ci_wait), so the goal counts as done without it.`;
    notice(launch, n, { kind: 'pull_request', text });
  }
  note(launch, { type: 'done_settled', n, objection: doneStands(outcome) ? null : objection }, `${n}/done-settled`);
  return null;
}
