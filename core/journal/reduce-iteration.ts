import type { Board } from '../limits/board.ts';
import type { JournalLine, LineOf, Recorded, Ruled, TurnEnd } from './events.ts';
import { iterationOf } from './select.ts';
import type { IterationDraft, ViewDraft } from './view.ts';

/** The part of the reduction that follows an iteration through its steps. */
export function reduceIteration(view: ViewDraft, line: JournalLine): void {
  const enter = (name: NonNullable<ViewDraft['stage']>['name']): void => {
    view.stage = { name, since: line.at };
  };
  if (line.type === 'checking') enter('checks');
  if (!('n' in line)) return;
  if (line.type === 'iteration_started' && !iterationOf(view, line.n)) {
    view.iterations.push(newIteration(line.n, view.launch, line.at));
    enter('orient');
  }
  const iteration: IterationDraft | undefined = iterationOf(view, line.n);
  if (!iteration) return;

  switch (line.type) {
    case 'turn_started': {
      const { id, n, role, agent, promptChars, resumes, sessionName } = line;
      view.turn = {
        id,
        n,
        role,
        agent,
        promptChars,
        resumes,
        ...(sessionName && { sessionName }),
        startedAt: line.at,
        end: null,
      };
      iteration.turns = [...iteration.turns.filter((turn) => turn.id !== id), { ...view.turn }];
      enter(role);
      break;
    }
    case 'turn_ended': {
      const { type: _type, v: _v, key: _key, at: _at, n: _n, id, ...end } = line;
      for (const turn of iteration.turns) if (turn.id === id) turn.end = end;
      view.turn = null;
      spend(view, end);
      break;
    }
    case 'merging':
      iteration.merge = line.merge;
      break;
    case 'work':
      iteration.work = line.work;
      break;
    case 'checked':
      if (!line.baseline) Object.assign(iteration, { checks: line.checks, metric: line.metric });
      else baseline(view, line);
      break;
    case 'judged':
      iteration.critic = { ...line.answer, by: line.by };
      iteration.did = line.answer.did;
      break;
    case 'ruled': {
      const { type: _type, v: _v, key: _key, at: _at, n: _n, ...ruled } = line;
      applyRuling(view, iteration, ruled);
      enter('record');
      break;
    }
    case 'recorded':
      applyRecord(view, iteration, line);
      break;
    case 'iteration_ended':
      iteration.endedAt ??= line.at;
      iteration.outcome = line.outcome ?? iteration.outcome;
      iteration.did = line.did ?? iteration.did;
      view.stage = null;
      break;
    case 'user_reverted':
      Object.assign(iteration, { outcome: 'reverted', revertedByUser: true });
      for (const criterion of view.criteria.filter(({ id }) => line.criteria.includes(id)))
        Object.assign(criterion, { met: false, metIn: null, evidence: `You reverted iteration ${line.n}.` });
      break;
    case 'iteration_dropped':
      view.iterations = view.iterations.filter((other) => other !== iteration);
      break;
  }
}

function newIteration(n: number, launch: string, startedAt: number): IterationDraft {
  const blank = { work: null, metric: null, critic: null, ruled: null, outcome: null, record: null, fold: null };
  return {
    n,
    launch,
    startedAt,
    endedAt: null,
    turns: [],
    checks: [],
    did: '',
    revertedByUser: false,
    merge: null,
    ...blank,
  };
}

function spend(view: ViewDraft, { outputTokens, costUsd, asleepMs, observation }: TurnEnd): void {
  view.outputTokens += outputTokens;
  view.asleepMs += asleepMs;
  if (costUsd !== null) view.costUsd = (view.costUsd ?? 0) + costUsd;
  const { harness, account } = observation.agent;
  for (const window of observation.usage) addUsage(view, { ...window, harness, account, at: observation.at });
}

export function addUsage(view: ViewDraft, reading: Board['usage'][number]): void {
  const known = view.usage.find(({ account, window }) => account === reading.account && window === reading.window);
  if (!known) {
    view.usage.push({ ...reading, share: 0 });
    return;
  }
  const wasReset = known.resetsAt !== null && known.resetsAt <= reading.at;
  // Usage between launches is not this run's.
  const used = known.at < view.launchedAt ? 0 : Math.max(0, reading.fraction - (wasReset ? 0 : known.fraction));
  Object.assign(known, reading, { share: known.share + used });
}

function baseline(view: ViewDraft, { n, checks, metric }: LineOf<'checked'>): void {
  const sameMetric = !metric || metric.id === view.baseline.metric?.id;
  view.baseline = {
    checks,
    metric: sameMetric ? view.baseline.metric : metric,
    latest: { n, metric },
    best: metric?.best ? { n, metric } : view.baseline.best,
    flaky: [...new Set([...view.baseline.flaky, ...checks.filter(({ flaky }) => flaky).map(({ name }) => name)])],
  };
  for (const criterion of view.criteria) {
    const status = checks.find(({ id }) => id === criterion.id)?.status;
    if (!status || criterion.heldOpen || criterion.met === (status === 'passed')) continue;
    const evidence = `Its check ${status === 'timeout' ? 'timed out' : status} at the baseline.`;
    Object.assign(criterion, { met: !criterion.met, metIn: null, evidence });
  }
}

function applyRuling(view: ViewDraft, iteration: IterationDraft, ruled: Ruled): void {
  iteration.ruled = ruled;
  iteration.outcome = ruled.outcome;
  for (const n of ruled.alongWith) {
    const earlier: IterationDraft | undefined = iterationOf(view, n);
    if (earlier) earlier.outcome = ruled.action === 'keep' ? 'kept' : 'reverted';
  }
  for (const { id, met, evidence, earlier } of ruled.criteria) {
    const criterion = view.criteria.find((known) => known.id === id);
    if (criterion && criterion.met !== met)
      Object.assign(criterion, { met, evidence, metIn: met ? (earlier ? lastToMeet(view, id) : iteration.n) : null });
  }
  for (const criterion of ruled.heldOpen ? view.criteria : []) {
    const heldOpen = ruled.heldOpen?.includes(criterion.id) === true;
    if (heldOpen && !criterion.heldOpen)
      criterion.evidence = `Its check passes, but the critic holds it open. ${iteration.critic?.reason ?? ''}`.trim();
    criterion.heldOpen = heldOpen;
  }
}

/** The latest kept iteration whose own work met the criterion. */
function lastToMeet({ iterations }: ViewDraft, id: string): number | null {
  const meets = (change: Ruled['criteria'][number]): boolean => change.id === id && change.met && !change.earlier;
  return iterations.findLast(({ outcome, ruled }) => outcome === 'kept' && ruled?.criteria.some(meets))?.n ?? null;
}

function applyRecord(
  view: ViewDraft,
  iteration: IterationDraft,
  { record, title, by, fold, summary, figures }: Recorded,
): void {
  iteration.record = { id: record, title, by, folded: false };
  iteration.did ||= title;
  iteration.fold = fold?.id ?? null;
  if (summary) Object.assign(view, { summary, figures });
  if (!fold) return;
  for (const { record } of view.iterations.slice(-fold.folded.length - 50)) {
    if (record && fold.folded.includes(record.id)) record.folded = true;
  }
}
