import { type Feedback, isLasting, type PullRequestNews } from '../../forge/state.ts';
import { staysInTree } from '../../loop/iteration-outcome.ts';
import { commandLine } from '../../shell.ts';
import { oneLine } from '../../text.ts';
import { iterationOf, lastTurn } from '../select.ts';
import type { IterationView, RunView } from '../view.ts';
import type { Need } from './needs.ts';
import { taskPullRequestNeeds, taskPullRequestWords } from './task-pull-requests.ts';

export type FeedbackView = RunView['feedback'][number];

const JOBS_NAMED = 5;

/** How to take a run's work when pull requests hold it, and otherwise `null`. `command` follows `sentences`. */
export function pullRequestAdvice(
  view: RunView,
  showUrl = (url: string): string => url,
): { sentences: string[]; command: string | null } | null {
  if (view.pullRequest?.state === 'open') {
    const review = `Review and merge it at ${showUrl(view.pullRequest.url ?? '')}.`;
    if (view.task || (view.keepsPullRequest && !view.stopped)) return { sentences: [review], command: null };
    return {
      sentences: [review, 'If work was kept or undone since the last push, update it first:'],
      command: commandLine('ouroboros', 'land', view.run, '--pr'),
    };
  }
  if (!view.keepsPullRequest || !view.tasks.some(({ pullRequest }) => pullRequest?.url)) return null;
  const review =
    "Review and merge the tasks' pull requests. One that goes into the branch of another comes after that one.";
  return { sentences: [review], command: null };
}

/** Where the pull request stands, in a line. `null` when the run has none and wants none. */
export function pullRequestWords(view: RunView): string | null {
  const { pullRequest: pull, keepsPullRequest, stopped } = view;
  if (view.backlog && keepsPullRequest && !pull?.url) return taskPullRequestWords(view);
  if (view.task && pull?.problem)
    return `${pull.url ? `${pull.url} is ${pull.state}.` : 'Not opened yet.'} ${pull.problem.text}`;
  const problem =
    pull?.problem && pull.problem.kind !== 'blocked' && keepsPullRequest && !stopped ? ` ${pull.problem.text}` : '';
  if (pull?.url) return `${pull.url} is ${pull.state}${pull.state === 'open' ? ciWords(view) : ''}.${problem}`;
  if (pull?.head) return `${pull.branch} is pushed, with no pull request.${problem}`;
  if (pull?.problem && keepsPullRequest) return `Not opened yet.${problem}`;
  return keepsPullRequest && !stopped ? 'It will be opened with the first kept change.' : null;
}

export function pullRequestLine(view: RunView): string | null {
  const words = pullRequestWords(view);
  return words && `Pull request: ${words}`;
}

export function feedbackWords({ kind, title }: Feedback): string {
  if (kind === 'ignored') return `A comment by ${title} was ignored: that account is not known to have write access.`;
  return kind === 'job' ? `The job "${title}" failed.` : `A comment by ${title}.`;
}

/** `; CI has passed`, or nothing if CI has not been looked at. */
export function ciWords(view: RunView): string {
  const { ci } = view.pullRequest ?? {};
  if (!ci) return '';
  const words = { none: 'it has no CI', pending: 'CI is running', passed: 'CI has passed' };
  if (ci === 'pending' && (view.stopped || !view.keepsPullRequest)) return '; CI had not finished when last seen';
  return `; ${ci === 'failed' ? `CI has failed (${failedJobs(view)})` : words[ci]}`;
}

export function failedJobs({ pullRequest }: RunView): string {
  const failed = pullRequest?.failed ?? [];
  const more = failed.length > JOBS_NAMED ? ` and ${failed.length - JOBS_NAMED} more` : '';
  return `${failed.slice(0, JOBS_NAMED).join(', ')}${more}`;
}

export function pullRequestNeeds(view: RunView, now: number): Need[] {
  const { pullRequest: pull, keepsPullRequest, stopped } = view;
  // "land --pr" has told its user already.
  if (!keepsPullRequest) return [];
  if (view.backlog) return taskPullRequestNeeds(view, now);
  const isWatched = !stopped;
  const retry = commandLine('ouroboros', ...(isWatched ? ['refresh', view.run] : ['land', view.run, '--pr']));
  const needs: Need[] = [];
  const problem = pull?.problem;
  if (problem?.kind === 'manual') {
    if (!isWatched) needs.push({ kind: 'pull_request', text: problem.text, command: null });
  } else if (problem && (!isWatched || isLasting(problem, now))) {
    const then = isWatched ? 'The run goes on, and tries again by itself. To try at once:' : 'To try again:';
    needs.push({ kind: 'pull_request', text: `${oneLine(problem.text, 600)} ${then}`, command: retry });
  } else if (stopped && view.iterations.some((it) => isKeptWork(it) && it.n > (pull?.through ?? 0))) {
    needs.push({ kind: 'pull_request', text: 'The last kept work was not pushed. To push it:', command: retry });
  }
  if (isRed(view) && (!isWatched || wasLeftRed(view))) {
    const text = `CI has failed on ${pull?.url} (${failedJobs(view)}), and the run has not fixed it.`;
    needs.push({ kind: 'ci', text, command: null });
  }
  return needs;
}

export function isKeptWork({ outcome, work }: IterationView): boolean {
  return outcome === 'kept' && work !== null;
}

export function isRed({ pullRequest }: RunView): boolean {
  return pullRequest?.state === 'open' && pullRequest.ci === 'failed';
}

/** An actor was given a job that fails on the pushed head, and no work has stayed since. */
function wasLeftRed(view: RunView): boolean {
  return view.feedback.some(
    (item) =>
      isCurrent(view, item) &&
      item.kind === 'job' &&
      item.n !== null &&
      !view.iterations.some((later) => later.n >= (item.n ?? 0) && mayHoldFix(later)),
  );
}

/** What the next actor is given, oldest first. */
export function unreadFeedback(view: RunView): FeedbackView[] {
  return view.feedback.filter((item) => isCurrent(view, item) && !wasTakenUp(view, item) && !isBeingFixed(view, item));
}

/** A job's result counts only for the pushed head, and only until it is run again. */
export function isCurrent({ pullRequest: pull }: RunView, { kind, number, head, title }: FeedbackView): boolean {
  if (pull?.state !== 'open' || pull.number !== number) return false;
  return kind === 'comment' || (kind === 'job' && head === pull.head && pull.failed.includes(title));
}

/** An actor that failed before it changed anything has not used what it was given. */
function wasTakenUp(view: RunView, { n }: FeedbackView): boolean {
  if (n === null) return false;
  const iteration = iterationOf(view, n);
  return !iteration?.endedAt || iteration.work !== null || lastTurn(iteration, 'actor')?.end?.ending !== 'error';
}

/** The same job failed on an earlier head, and this head was pushed before the iteration that was given that. */
function isBeingFixed(view: RunView, item: FeedbackView): boolean {
  return view.feedback.some(({ kind, title, n }) => {
    const given = kind === 'job' && title === item.title && n !== null && n > item.through && iterationOf(view, n);
    return given && mayHoldFix(given);
  });
}

function mayHoldFix({ endedAt, outcome, work }: IterationView): boolean {
  return endedAt === null || (work !== null && staysInTree(outcome));
}

/** For the workflow. An outage may pass, so it counts as pending. */
export function newsOf(view: RunView, through: number): PullRequestNews {
  const { state, ci, problem } = view.pullRequest ?? {};
  const isPending = problem?.kind === 'down' || problem?.kind === 'limited' || (state === 'open' && ci === 'pending');
  return {
    through,
    ci: isRed(view) ? 'red' : isPending ? 'pending' : 'clear',
    // What a failed turn gave back must not cut its backoff short.
    unread: unreadFeedback(view).some(({ n }) => n === null),
  };
}

/** The iteration was accepted as done, and CI has not had its say. */
export function awaitsCi(view: RunView, iteration: IterationView): boolean {
  const isLast = iteration.n === view.iterations.at(-1)?.n;
  const isDone = iteration.ruled?.verdict === 'done_accepted';
  return Boolean(view.keepsPullRequest) && isLast && isDone && view.doneSettled !== iteration.n;
}
