import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { covers, needsUser } from '../../../core/limits/block.ts';
import { adoptBoard, clearedBoard } from '../../../core/limits/board.ts';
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

  test('that a call met before a refresh is dropped, and what it used is kept', () => {
    const returned = boardAfter([seen(opus, 'limit', { at: 9, usage: [weekly(0.5)] })]);
    expect(adoptBoard(clearedBoard(10), returned)).toMatchObject({ blocks: [], usage: [{ fraction: 0.5 }] });
    expect(adoptBoard(clearedBoard(0), returned).blocks).toHaveLength(1);
  });
});

test('a critic that needs a person is not waited for, but an actor is', () => {
  const board = boardAfter([seen(opus, 'auth'), seen(codex, 'credits')]);
  expect(pick(board, 1, { role: 'critic' }).kind).toBe('stand_in');
  expect(pick(board, 1)).toMatchObject({ kind: 'wait', block: { retryAt: 30 * MINUTE } });
});

test('temporary errors are waited out on the same agent, and the third moves on to the next, without being called a limit', () => {
  const error = seen(opus, 'transient', { scope: 'model' });
  expect(pick(boardAfter([error]), 1)).toMatchObject({ kind: 'wait', block: { reason: 'transient', retryAt: 5000 } });
  expect(pick(boardAfter([error, error]), 1).block.retryAt).toBe(MINUTE);
  expect(pick(boardAfter([error, error, error]), 1).agent).toBe(sonnet);
  expect(boardAfter([error, error, error]).blocks).toMatchObject([{ reason: 'transient', retryAt: 2 * MINUTE }]);
  expect(pick(boardAfter([error, error, seen(opus, 'worked'), error]), 5000).agent).toBe(opus);
});

test('an agent that keeps failing gives way to its fallback, and with none is used again, ever more rarely', () => {
  const after = (count) => boardAfter(Array(count).fill(seen(opus, 'failing', { scope: 'model', role: 'actor' })));
  expect(pick(after(2), 1).agent).toBe(opus);
  expect(pick(after(3), 29 * MINUTE).agent).toBe(sonnet);
  expect(pick(after(3), 2 * MINUTE, { chain: [opus] }).agent).toBe(opus);
  const waits = [3, 4, 5, 6, 7, 20].map((count) => pick(after(count), 1, { chain: [opus] }).block.retryAt / MINUTE);
  expect(waits).toEqual([2, 5, 10, 20, 40, 180]);
});

test("a role's failures are its own: they neither block another role nor end with its success", () => {
  const turn = (role, sign) => seen(opus, sign, { scope: 'model', role });
  const board = boardAfter([1, 2, 3].flatMap(() => [turn('actor', 'worked'), turn('critic', 'failing')]));
  expect(board.blocks.filter(needsUser)).toMatchObject([{ role: 'critic', count: 3 }]);
  expect(pick(board, 1).agent).toBe(opus);
  expect(pick(board, 1, { role: 'critic', chain: [opus] }).kind).toBe('wait');
});

test.each(['network', 'missing'])(
  '%s is probed within half a minute however long it lasts, and told at the third try',
  (sign) => {
    const blocks = [1, 2, 3, 500].map((count) => boardAfter(Array(count).fill(seen(opus, sign))).blocks[0]);
    expect(blocks.map(({ reason, retryAt }) => [reason, retryAt])).toEqual(
      [2000, 4000, 8000, 30_000].map((ms) => [sign, ms]),
    );
    expect(blocks.map(needsUser)).toEqual([false, false, true, true]);
  },
);

test('errors of changing kinds are told too, and limits never are', () => {
  const told = (...signs) => boardAfter(signs.map((sign) => seen(opus, sign))).blocks.some(needsUser);
  expect([told('network', 'failing', 'transient'), told('limit', 'limit', 'limit')]).toEqual([true, false]);
});

test('billing with no full window blocks the account at once, although the turn worked', () => {
  const board = boardAfter([seen(opus, 'worked', { scope: 'model', overage: true })]);
  expect(board.blocks.filter(needsUser)).toMatchObject([{ reason: 'overage' }]);
  expect(pick(board, 1).agent).toBe(codex);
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
        sign: fc.constantFrom(
          null,
          'worked',
          'limit',
          'transient',
          'network',
          'failing',
          'auth',
          'credits',
          'model',
          'missing',
        ),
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
      const holding = allBlocks(board, limits).filter(({ retryAt }) => retryAt > now);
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
