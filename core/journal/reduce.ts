import { freeze, produce } from 'immer';
import { covers, outlastsConfig } from '../limits/block.ts';
import { isSpent } from '../run/stop.ts';
import { commandLine } from '../shell.ts';
import type { JournalLine, LineOf } from './events.ts';
import { addRefusals } from './facts/sandbox.ts';
import { SAVED_WORK_REMOVED } from './facts/words.ts';
import { reduceBacklog } from './reduce-backlog.ts';
import { reduceIteration } from './reduce-iteration.ts';
import { reduceJobs } from './reduce-jobs.ts';
import { isFromForge, reducePullRequest } from './reduce-pull-request.ts';
import { reduceUserFlow } from './reduce-user-flow.ts';
import { currentIteration, lastEndedNumber } from './select.ts';
import type { RunView, ViewDraft } from './view.ts';

/** These events do not indicate progress. */
const NON_PROGRESS_EVENTS: JournalLine['type'][] = [
  'control',
  'notice',
  'slept',
  'fault',
  'recovered',
  'blocks',
  'settings',
  'push',
  'undone',
  'sandbox_refused',
  'usage',
  'flow_adopted',
  'job_ended',
];

/** The lines that a step writes as it starts come again with each retry, so only these show that it has succeeded. */
const STEP_RESULTS: JournalLine['type'][] = ['recovered', 'turn_ended', 'work', 'checked', 'ruled', 'iteration_ended'];

/** The view after more lines. It is frozen, and `before` stays as it was. */
export function viewAfter(before: RunView | null, lines: JournalLine[]): RunView | null {
  if (!before) return freeze(lines.reduce(reduce, null), true);
  const next = produce<{ view: ViewDraft | null }>({ view: before }, (draft) => {
    draft.view = lines.reduce(reduce, draft.view);
  });
  return next.view;
}

/** Applies one line in place, for a reader that replays a journal by itself. */
export function reduce(before: ViewDraft | null, line: JournalLine): ViewDraft | null {
  const view = line.type === 'launched' ? launched(continued(before), line) : before;
  if (!view) return null;
  reducePullRequest(view, line);
  if (isFromForge(line)) return view;
  view.lastEventAt = line.at;
  if (!NON_PROGRESS_EVENTS.includes(line.type)) {
    const wait = view.waiting && view.waits.at(-1);
    if (wait) wait.until = line.at;
    view.waiting = null;
  }
  if (STEP_RESULTS.includes(line.type)) view.fault = null;
  reduceRun(view, line);
  reduceJobs(view, line);
  reduceIteration(view, line);
  reduceBacklog(view, line);
  reduceUserFlow(view, line);
  return view;
}

function reduceRun(view: ViewDraft, line: JournalLine): void {
  switch (line.type) {
    case 'settings':
      Object.assign(view, { chains: line.chains, stops: line.stops, metricGoal: line.metricGoal, appliedAt: line.at });
      view.sandbox = line.sandbox;
      view.keepsPullRequest = line.keepsPullRequest;
      view.blocks = view.blocks.filter((block) => outlastsConfig(block, line.at));
      break;
    case 'charter':
      view.goal = { title: line.title, mission: line.mission };
      view.criteria = line.criteria.map((entry) => {
        const known = view.criteria.find(
          ({ id, text, met }) => id === entry.id && text === entry.text && met === entry.met,
        );
        return { metIn: null, evidence: '', heldOpen: false, ...known, ...entry };
      });
      break;
    case 'moved':
      Object.assign(view, { checkout: line.checkout, branch: line.branch });
      break;
    case 'steered':
      for (const message of view.steering) if (line.ids.includes(message.id)) message.n = line.n;
      break;
    case 'blocks':
      view.blocks = line.blocks
        .filter((block) => block.since >= view.refreshedAt && outlastsConfig(block, view.appliedAt))
        .map((block) => {
          const known = view.blocks.find(({ account, since }) => account === block.account && since === block.since);
          const turn = view.iterations.at(-1)?.turns.findLast(({ agent, role }) => covers(block, agent, role));
          return { ...block, detail: block.detail ?? known?.detail ?? turn?.end?.detail ?? '' };
        });
      break;
    case 'waiting':
      view.waiting = { reason: line.reason, since: line.at, until: line.until, after: lastEndedNumber(view) };
      view.waits.push({ ...view.waiting });
      break;
    case 'paused':
      // A quick `resume` can be noted first.
      if (view.pause) view.pause = 'paused';
      break;
    case 'control':
      control(view, line);
      break;
    case 'notice': {
      const { kind, n, text, restore, at, editedIn } = line;
      view.notices.push({ kind, n, text, restore, at, ...(editedIn !== undefined && { editedIn }) });
      view.charterEdited ||= kind === 'charter_edit';
      break;
    }
    case 'base_merged':
      Object.assign(view, { base: line.commit, baseMergedAt: line.at, baseBlocked: null });
      break;
    case 'base_blocked':
      view.baseBlocked = line.blocked;
      break;
    case 'undone':
      undone(view, line);
      break;
    case 'saved_work_removed':
      forgetSavedWork(view, line);
      break;
    case 'push':
      view.push = {
        through: line.problem === null ? line.n : (view.push?.through ?? line.n - 1),
        problem: line.problem,
      };
      break;
    case 'sandbox_refused':
      addRefusals(view, line);
      break;
    case 'slept':
      view.asleepMs += line.ms;
      break;
    case 'fault':
      view.fault = {
        step: line.step,
        message: line.message,
        since: view.fault?.since ?? line.at,
        count: (view.fault?.count ?? 0) + 1,
      };
      break;
    case 'stopped':
      Object.assign(view, {
        stopped: { at: line.at, reason: line.reason },
        stage: null,
        turn: null,
        pause: null,
        stopping: false,
      });
      break;
  }
}

function control(view: ViewDraft, { kind, id, at, text = '', iteration: n = 0 }: LineOf<'control'>): void {
  if (kind === 'stop' || kind === 'stop_now') view.stopping = !view.stopped;
  if (kind === 'pause') view.pause ??= 'asked';
  if (kind === 'resume') view.pause = null;
  if (kind === 'refresh') Object.assign(view, { blocks: [], refreshedAt: at });
  if (kind === 'steer') view.steering.push({ id, at, text, n: null });
  if (kind === 'charter') view.charterEdited = false;
  if (kind === 'undo')
    view.undos.push({ id, at, n, reason: text, after: null, iterations: [], restore: null, problem: null });
}

function undone(view: ViewDraft, { id, iterations, criteria, restore, problem }: LineOf<'undone'>): void {
  const undo = view.undos.find((each) => each.id === id);
  if (!undo) return;
  Object.assign(undo, { after: lastEndedNumber(view), iterations, restore, problem });
  for (const iteration of view.iterations.filter(({ n }) => iterations.includes(n)))
    Object.assign(iteration, { outcome: 'reverted', revertedByUser: true });
  for (const criterion of view.criteria.filter((each) => criteria.includes(each.id)))
    Object.assign(criterion, { met: false, metIn: null, evidence: `You undid iteration ${undo.n}.` });
}

function forgetSavedWork(view: ViewDraft, { refs, at }: LineOf<'saved_work_removed'>): void {
  const words = refs.map((ref) => commandLine(ref));
  for (const holder of [...view.iterations.map(({ ruled }) => ruled), ...view.undos, ...view.notices]) {
    if (holder && words.some((ref) => holder.restore?.endsWith(ref))) holder.restore = null;
  }
  view.notices.push({ kind: 'cleaned', n: 0, text: SAVED_WORK_REMOVED, restore: null, at });
}

/** A loop that spent its budget or ended itself is finished; its next launch starts fresh. */
function continued(before: ViewDraft | null): ViewDraft | null {
  return before && (isSpent(before.outputTokens, before.stops) || before.userFlow?.returned?.done) ? null : before;
}

function launched(
  before: ViewDraft | null,
  { type: _type, v: _v, key: _key, at, ...launch }: LineOf<'launched'>,
): ViewDraft {
  // An iteration that its launch could not close is done again under the same number.
  if (before && currentIteration(before)) before.iterations.pop();
  const lasting = before ?? {
    firstLaunchedAt: at,
    goal: { title: launch.run, mission: '' },
    criteria: [],
    iterations: [],
    omitted: 0,
    baseline: { checks: [], metric: null, latest: { n: 0, metric: null }, best: null, flaky: [] },
    usage: [],
    outputTokens: 0,
    costUsd: null,
    asleepMs: 0,
    waits: [],
    notices: [],
    steering: [],
    undos: [],
    jobs: [],
    pullRequest: null,
    feedback: [],
    doneSettled: null,
    backlog: null,
    tasks: [],
    summary: '',
    figures: [],
  };
  return {
    ...lasting,
    ...launch,
    keepsPullRequest: launch.keepsPullRequest,
    launchedAt: at,
    lastEventAt: at,
    earlierMs: before ? before.earlierMs + (before.stopped?.at ?? before.lastEventAt) - before.launchedAt : 0,
    stage: null,
    turn: null,
    waiting: null,
    pause: null,
    stopping: false,
    stopped: null,
    fault: null,
    push: undefined,
    userFlow: undefined,
    blocks: [],
    refusals: [],
    refreshedAt: 0,
    appliedAt: 0,
    baseMergedAt: 0,
    baseBlocked: null,
    charterEdited: false,
  };
}
