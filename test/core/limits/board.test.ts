import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { covers } from '../../../core/limits/block.ts';
import { clearedBoard } from '../../../core/limits/board.ts';
import { allBlocks, choose } from '../../../core/limits/choose.ts';
import { observeAll } from '../../../core/limits/observe.ts';
import { policyFor } from '../../support/policy.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const { limits, chains } = policyFor({}, [['claude', 'opus'], ['claude', 'sonnet'], ['codex']]);
const chain = chains.actor;
const [opus, sonnet, codex] = chain;

const seen = (agent, sign, more = {}) => ({ agent, sign, at: 0, scope: 'account', resetsAt: null, usage: [], ...more });
const boardAfter = (observations, using = limits) => observeAll(clearedBoard(0), observations, using);
const pick = (board, now, more = {}) => choose({ role: 'actor', chain, prefer: 0, board, limits, now, ...more });
const weekly = (fraction) => ({ window: 'weekly', minutes: 7 * 24 * 60, fraction, resetsAt: 48 * HOUR });

describe('a limit', () => {
  test('blocks the whole account until its reset and the grace, and then the preferred agent is back', () => {
    const board = boardAfter([seen(opus, 'limit', { resetsAt: HOUR })]);
    expect(pick(board, HOUR + 14_999).agent).toBe(codex);
    expect(pick(board, HOUR + 15_000).agent).toBe(opus);
  });

  test('on one model blocks that model only', () => {
    expect(pick(boardAfter([seen(opus, 'limit', { scope: 'model', resetsAt: HOUR })]), 1).agent).toBe(sonnet);
  });

  test('with no reset time doubles its cooldown up to the most, until the agent works again', () => {
    const span = (observations) => boardAfter(observations).blocks[0].retryAt / MINUTE;
    const limit = seen(opus, 'limit');
    expect([1, 2, 3, 4, 5].map((count) => span(Array(count).fill(limit)))).toEqual([30, 60, 120, 180, 180]);
    expect(span([limit, limit, seen(opus, 'worked'), limit])).toBe(30);
  });

  test('whose stated reset has passed is tried again soon, and less often each time', () => {
    const late = seen(opus, 'limit', { at: HOUR, resetsAt: HOUR - MINUTE });
    expect(boardAfter([late]).blocks[0].retryAt).toBe(HOUR + 5000);
    expect(boardAfter([late, late]).blocks[0].retryAt).toBe(HOUR + MINUTE);
  });

  test('on the whole chain is waited for by the actor and critic until the first reset, and never by the scribe', () => {
    const board = boardAfter([seen(opus, 'limit', { resetsAt: 3 * HOUR }), seen(codex, 'limit', { resetsAt: HOUR })]);
    expect(pick(board, 1)).toMatchObject({ kind: 'wait', block: { harness: 'codex', until: HOUR } });
    expect(pick(board, 1, { role: 'critic' }).kind).toBe('wait');
    expect(pick(board, 1, { role: 'scribe' }).kind).toBe('stand_in');
  });

  test('that was seen before a refresh is dropped', () => {
    expect(observeAll(clearedBoard(10), [seen(opus, 'limit', { at: 9 })], limits).blocks).toEqual([]);
  });
});

test('a critic that needs a person is not waited for, but an actor is', () => {
  const board = boardAfter([seen(opus, 'auth'), seen(codex, 'credits')]);
  expect(pick(board, 1, { role: 'critic' }).kind).toBe('stand_in');
  expect(pick(board, 1)).toMatchObject({ kind: 'wait', block: { retryAt: 30 * MINUTE } });
});

test('temporary errors are waited out on the same agent, and the third counts as a limit', () => {
  const error = seen(opus, 'transient', { scope: 'model' });
  expect(pick(boardAfter([error]), 1)).toMatchObject({ kind: 'wait', block: { reason: 'transient', retryAt: 5000 } });
  expect(pick(boardAfter([error, error]), 1).block.retryAt).toBe(MINUTE);
  expect(pick(boardAfter([error, error, error]), 1).agent).toBe(sonnet);
  expect(pick(boardAfter([error, error, seen(opus, 'worked'), error]), 5000).agent).toBe(opus);
});

test('an agent that keeps failing gives way to its fallback, but is still used when it has none', () => {
  const board = boardAfter(Array(3).fill(seen(opus, 'failing', { scope: 'model' })));
  expect(pick(board, 1).agent).toBe(sonnet);
  expect(pick(board, 1, { chain: [opus] }).agent).toBe(opus);
});

test('the reserve blocks a harness past its share of a long window, and not of a short one', () => {
  const reserving = { limits: { ...limits, reserve: { claude: 0.85 } } };
  const after = (window) => pick(boardAfter([seen(opus, 'worked', { usage: [window] })]), 1, reserving).agent;
  expect(after(weekly(0.84))).toBe(opus);
  expect(after(weekly(0.85))).toBe(codex);
  expect(after({ ...weekly(0.95), window: '5h', minutes: 300 })).toBe(opus);
});

test('a full window blocks a harness that would go on into paid overage, unless that is allowed', () => {
  const board = boardAfter([seen(opus, 'worked', { usage: [weekly(1)] })]);
  expect(pick(board, 1).agent).toBe(codex);
  expect(pick(board, 1, { limits: { ...limits, allow_overage: true } }).agent).toBe(opus);
});

describe('whatever is observed', () => {
  const time = fc.nat(10 * HOUR);
  const observations = fc
    .array(
      fc.record({
        agent: fc.constantFrom(...chain),
        at: time,
        sign: fc.constantFrom(null, 'worked', 'limit', 'transient', 'failing', 'auth', 'credits', 'model', 'missing'),
        scope: fc.constantFrom('account', 'model'),
        resetsAt: fc.option(time),
        usage: fc.array(fc.constantFrom(weekly(0.5), weekly(1)), { maxLength: 1 }),
      }),
      { maxLength: 40 },
    )
    .map((all) => all.toSorted((a, b) => a.at - b.at));
  const check = (...property) => fc.assert(fc.property(...property), { seed: 7, numRuns: 300 });

  test('the actor runs an agent that is not blocked, or waits for a moment at which it can ask again', () => {
    check(observations, time, fc.nat(2), (all, now, prefer) => {
      const board = boardAfter(all);
      const choice = pick(board, now, { prefer });
      const holding = allBlocks(board, limits).filter(({ retryAt, reason }) => retryAt > now && reason !== 'failing');
      if (choice.kind === 'run') expect(holding.filter((block) => covers(block, choice.agent))).toEqual([]);
      else expect(choice.block.retryAt).toBeGreaterThan(now);
    });
  });

  test('every block ends, and the board stays small', () => {
    check(observations, (all) => {
      const board = boardAfter(all);
      expect(pick(board, 49 * HOUR).agent).toBe(opus);
      expect(board.blocks.length).toBeLessThanOrEqual(5);
      expect(board.usage.length).toBeLessThanOrEqual(2);
    });
  });

  test('an agent that was just refused is not tried again at once', () => {
    const hasty = { ...limits, backoff: [0], grace: 0 };
    check(observations, (all) => {
      const last = all.at(-1);
      fc.pre(['limit', 'auth', 'credits', 'model', 'missing'].includes(last?.sign));
      expect(pick(boardAfter(all, hasty), last.at + 999, { limits: hasty }).agent).not.toBe(last.agent);
    });
  });
});
