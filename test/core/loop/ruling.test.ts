import { describe, expect, test } from 'vitest';
import { advanceLoop, delayAfter, streaksAfter } from '../../../core/loop/advance.ts';
import { everPassed } from '../../../core/loop/check-state.ts';
import { escalation } from '../../../core/loop/escalation.ts';
import { lessonOf } from '../../../core/loop/lesson.ts';
import { afterBaseline, baselineDue, loopStateSchema } from '../../../core/loop/loop-state.ts';
import { upgradeEvidence } from '../../../core/loop/released-evidence.ts';
import { rule } from '../../../core/loop/ruling.ts';
import { policyFor } from '../../support/policy.ts';

const KEYS = { checksKey: 'c', metricKey: 'm' };
const approval = { by: 'agent', verdict: 'continue', met: [], unmet: [] };
const change = { changed: true, product: true, productTree: 'new', patchId: 'patch' };
const tests = (status, control, blamesHeld = false) => ({
  results: [{ id: 'tests', kind: 'check', status, control }],
  metric: null,
  blamesHeld,
});
/** As 0.1.0 wrote them, with no control. */
const oldTests = (status) => ({ results: [{ id: 'tests', kind: 'check', status }], metric: null });
const measured = (...values) => ({ results: [], metric: { id: 'm', values } });
const from = (baseline) => afterBaseline(loopStateSchema.parse({}), KEYS, baseline, policyFor());

function iterate(memory, evidence, policy = policyFor(), more = {}) {
  const facts = {
    criteria: [],
    pending: null,
    change,
    evidence: evidence && upgradeEvidence(memory.proof, evidence, policy),
    ...more,
  };
  const ruling = rule(memory, facts, { ...approval, ...more.opinion }, policy);
  const outcome = !facts.change.changed
    ? 'unchanged'
    : { keep: 'kept', hold: 'held', revert: 'reverted' }[ruling.action];
  const closed = { iteration: 1, frontierMoved: false, ...facts, ruling, outcome };
  return { ...closed, memory: advanceLoop(memory, closed, policy) };
}

describe('a check', () => {
  test.each([
    ['passed', 'failed', 'passed', 'reverted', 'fix_and_resubmit'],
    ['passed', 'timeout', 'passed', 'reverted', 'fix_and_resubmit'],
    ['passed', 'failed', 'failed', 'held', 'unknown'],
    ['passed', 'timeout', 'timeout', 'held', 'unknown'],
    ['failed', 'failed', undefined, 'kept', null],
  ])(
    'that %s before, is now %s, and on the control %s leaves the change %s',
    (before, now, control, outcome, lesson) => {
      const closed = iterate(from(tests(before)), tests(now, control));
      expect([closed.outcome, lessonOf(closed.ruling, 'continue')]).toEqual([outcome, lesson]);
      expect(baselineDue(closed.memory, KEYS)).toBeNull();
    },
  );

  test('is guarded from the moment it turns green, but not by a change that was reverted', () => {
    const red = from(tests('failed'));
    expect(everPassed(iterate(red, tests('passed')).memory.proof)).toEqual(['tests']);
    const undone = iterate(red, tests('passed'), policyFor(), { opinion: { verdict: 'reject' } }).memory;
    expect(everPassed(undone.proof)).toEqual([]);
  });

  test('that fails at a later baseline holds nothing, and still rejects a change that its control blames', () => {
    const lapsed = afterBaseline(from(tests('passed')), KEYS, tests('failed'), policyFor());
    expect(everPassed(lapsed.proof)).toEqual(['tests']);
    expect(iterate(lapsed, tests('failed', 'failed')).outcome).toBe('kept');
    expect(iterate(lapsed, tests('failed', 'passed')).outcome).toBe('reverted');
  });
});

describe('a revise', () => {
  const PASSES = tests('passed');
  const BROKEN_BY_HELD = tests('failed', 'passed', true);
  const BROKEN_BY_FIX = tests('failed', 'passed');

  test.each([
    ['is asked for', null, true, PASSES, { verdict: 'revise' }, 'revise hold 2'],
    ['is asked for over a broken check', null, true, BROKEN_BY_FIX, { verdict: 'revise' }, 'revise hold 2'],
    ['has nothing to hold', null, false, null, { verdict: 'revise' }, 'continue keep'],
    ['is fixed', 2, true, PASSES, {}, 'continue keep'],
    ['is fixed in its last turn', 1, true, PASSES, {}, 'continue keep'],
    ['is not fixed by a turn that changes nothing', 2, false, PASSES, { verdict: 'done_accepted' }, 'revise hold 1'],
    ['is not fixed while the check is broken', 2, true, BROKEN_BY_HELD, {}, 'revise hold 1'],
    ['outlives a fix that breaks a check', 2, true, BROKEN_BY_FIX, {}, 'reject revert 1'],
    ['outlives a rejected fix', 2, true, PASSES, { verdict: 'reject' }, 'reject revert 1'],
    ['loses no turn to a stand-in', 1, true, PASSES, { by: 'stand_in' }, 'revise hold 1'],
    ['runs out of turns', 1, true, PASSES, { verdict: 'revise' }, 'reject revert all'],
    ['runs out of turns under a lax critic', 1, true, BROKEN_BY_HELD, {}, 'reject revert all'],
  ])('that %s', (_name, turnsLeft, changed, evidence, opinion, expected) => {
    const pending = turnsLeft && { turnsLeft, attempted: false };
    const { ruling } = iterate(from(PASSES), evidence, policyFor(), {
      pending,
      opinion,
      change: { ...change, changed },
    });
    const left = ruling.findings.find(({ kind }) => kind === 'revising')?.count;
    expect([ruling.verdict, ruling.action, left, ruling.withHeld && 'all'].filter(Boolean).join(' ')).toBe(expected);
  });
});

// These verdicts and baselines are commands in its histories, which must replay.
describe('evidence from 0.1.0', () => {
  test.each([
    ['passed', 'failed', 'reject'],
    ['passed', 'timeout', 'continue'],
    ['failed', 'failed', 'continue'],
  ])('of a check that %s before and now is %s gives %s', (before, now, verdict) => {
    expect(iterate(from(oldTests(before)), oldTests(now)).ruling.verdict).toBe(verdict);
  });

  test('of a check that rejected a change asks for a new baseline, which leaves the best metric as it was', () => {
    const policy = policyFor({ metric: { run: 'x', goal: 'max' } });
    const { memory } = iterate(
      from({ ...measured(9), results: oldTests('passed').results }),
      oldTests('failed'),
      policy,
    );
    expect(baselineDue(memory, KEYS)).toEqual({ resetsBest: false });
    expect(afterBaseline(memory, KEYS, measured(5), policy).proof.metric.best).toBe(9);
  });
});

describe('the metric, in evidence from 0.1.0,', () => {
  test.each([
    [{ goal: 'max', margin: 0.05 }, [100], 95, 'kept'],
    [{ goal: 'max', margin: 0.05 }, [100], 94, 'reverted'],
    [{ goal: 'min', margin: 0.05 }, [100], 106, 'reverted'],
    [{ goal: 'min', margin: 0 }, [-10], -9, 'reverted'],
    [{ goal: 'max' }, [96, 100, 104], 93, 'kept'],
    [{ goal: 'max' }, [96, 100, 104], 91, 'reverted'],
    [{ goal: 'max', margin: 0.05, require_gain: true }, [100], 104, 'reverted'],
    [{ goal: 'max', margin: 0.05, require_gain: true }, [100], 106, 'kept'],
  ])('with %o and a baseline of %o, %d is %s', (metric, baseline, value, outcome) => {
    const policy = policyFor({ metric: { run: 'x', ...metric } });
    expect(iterate(from(measured(...baseline)), measured(value), policy).outcome).toBe(outcome);
  });

  test('is held to the best so far, so that it cannot slide by small steps', () => {
    const policy = policyFor({ metric: { run: 'x', goal: 'max', margin: 0.05 } });
    const { memory } = iterate(from(measured(100)), measured(96), policy);
    expect(iterate(memory, measured(92), policy).outcome).toBe('reverted');
  });

  test('does not take a lucky reading within the measured noise for a new best', () => {
    const policy = policyFor({ metric: { run: 'x', goal: 'max' } });
    const lucky = iterate(from(measured(97, 100, 103)), measured(105), policy).memory;
    expect(iterate(lucky, measured(97), policy).outcome).toBe('kept');
    const better = iterate(lucky, measured(107), policy).memory;
    expect(iterate(better, measured(97), policy).outcome).toBe('reverted');
  });

  test('that only begins to work during the run has its noise measured then', () => {
    const policy = policyFor({ metric: { run: 'x', goal: 'max' } });
    const { memory } = iterate(from(tests('passed')), measured(100), policy);
    expect(baselineDue(memory, KEYS)).toEqual({ resetsBest: true });
    const measuredAgain = afterBaseline(memory, KEYS, measured(97, 100, 103), policy);
    expect(iterate(measuredAgain, measured(99), policy).outcome).toBe('kept');
  });

  test('is measured again after three rejects, and its best falls only if the tree itself no longer reaches it', () => {
    const policy = policyFor({ metric: { run: 'x', goal: 'max', margin: 0.05 } });
    let memory = from(measured(100));
    const due = [1, 2, 3].map(() => {
      ({ memory } = iterate(memory, measured(80), policy));
      return baselineDue(memory, KEYS);
    });
    expect(due).toEqual([null, null, { resetsBest: true }]);
    expect(afterBaseline(memory, KEYS, measured(96), policy).proof.metric.best).toBe(100);
    const slowerMachine = afterBaseline(memory, KEYS, measured(80), policy);
    expect(iterate(slowerMachine, measured(80), policy).outcome).toBe('kept');
    expect(baselineDue(slowerMachine, KEYS)).toBeNull();
  });
});

describe('"done"', () => {
  const criteria = [
    { id: 'judged', met: false, checked: false },
    { id: 'checked', met: false, checked: true },
  ];
  const claim = (status, met) =>
    iterate(
      loopStateSchema.parse({}),
      { results: [{ id: 'checked', kind: 'criterion', status }], metric: null, blamesHeld: false },
      policyFor(),
      {
        criteria,
        opinion: { verdict: 'done_accepted', met },
      },
    ).ruling;

  test('needs every criterion, and no critic can meet one that has a check', () => {
    expect(claim('passed', ['judged']).verdict).toBe('done_accepted');
    expect(claim('passed', [])).toMatchObject({ verdict: 'done_rejected', findings: [{ criteria: ['judged'] }] });
    expect(claim('failed', ['judged', 'checked'])).toMatchObject({ verdict: 'done_rejected', met: ['judged'] });
  });
});

test('what a stand-in passes is held, and with revert_on_reject off so is a reject', () => {
  expect(iterate(loopStateSchema.parse({}), null, policyFor(), { opinion: { by: 'stand_in' } }).outcome).toBe('held');
  expect(iterate(loopStateSchema.parse({}), null, policyFor(), { opinion: { by: 'rules' } }).outcome).toBe('kept');
  const forward = policyFor({ git: { revert_on_reject: false } });
  expect(iterate(loopStateSchema.parse({}), null, forward, { opinion: { verdict: 'reject' } }).outcome).toBe('held');
});

test('with revert_on_reject off, work that broke a check is not passed by a turn that changes nothing', () => {
  const forward = policyFor({ git: { revert_on_reject: false } });
  const idle = { change: { ...change, changed: false }, opinion: { verdict: 'done_accepted' } };
  const broken = iterate(from(tests('passed')), tests('failed', 'passed'), forward).memory;
  expect(iterate(broken, null, forward, idle).ruling).toMatchObject({ verdict: 'done_rejected', action: 'hold' });
  const mended = iterate(broken, tests('passed'), forward).memory;
  expect(iterate(mended, null, forward, idle).ruling).toMatchObject({ verdict: 'done_accepted', action: 'keep' });
});

test('a "done" does not count while steering waits for an actor', () => {
  const after = (redirected) =>
    streaksAfter({ doneStreak: 1, stuckStreak: 0, redirected }, { verdict: 'done_accepted' });
  expect([after(false).doneStreak, after(true).doneStreak]).toEqual([2, 0]);
});

test('iterations that keep no product change climb the backoff from the second on', () => {
  let memory = loopStateSchema.parse({});
  const rests = [false, false, false, true, false].map((product) => {
    const closed = iterate(memory, null, policyFor(), { change: { ...change, product } });
    memory = closed.memory;
    return delayAfter(memory, closed, 'creative', policyFor()).ms / 1000;
  });
  expect(rests).toEqual([0, 5, 60, 0, 0]);
});

describe('a loop', () => {
  const at = (counters, ...policy) => escalation({ ...loopStateSchema.parse({}), ...counters }, policyFor(...policy));

  test('is named at 8 iterations with no product, and at 30 with no movement', () => {
    expect(at({ noProduct: 7, noFrontier: 29 }).findings).toEqual([]);
    expect(at({ noProduct: 8, noFrontier: 30 }).findings.map(({ kind }) => kind)).toEqual([
      'no_product',
      'no_frontier',
    ]);
  });

  test('moves the actor along its chain every five iterations after that', () => {
    const chain = [['claude'], ['codex'], ['pi']];
    expect([8, 12, 13, 17, 18, 23].map((noProduct) => at({ noProduct }, {}, chain).prefer)).toEqual([0, 0, 1, 1, 2, 0]);
    expect(at({ noProduct: 13 }, { loop: { rotate: false } }, chain).prefer).toBe(0);
  });

  test('changes the effort when the chain has one entry', () => {
    const efforts = (usual) =>
      [12, 13, 18, 23].map((noProduct) => at({ noProduct }, {}, [['claude', null, usual]]).effort);
    expect(efforts('high')).toEqual([null, 'xhigh', 'max', 'medium']);
    expect(efforts('max')).toEqual([null, 'xhigh', 'xhigh', 'xhigh']);
  });
});
