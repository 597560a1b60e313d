import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { capture, exited, reducerFed } from './replay.ts';

const SAMPLES = ['success-edit', 'usage-limit-5h', 'stream-cut-then-ok', 'sigterm-mid-tool'];
const SCARY = "You've hit your usage limit. 401 Unauthorized. Credit balance is too low.";

describe.each(['claude', 'codex', 'pi'])('the %s reducer', (cli) => {
  const streams = SAMPLES.map((name) => capture(`${cli}/${name}`).stdout);
  const [success, , , killed] = streams;

  test('is not changed by junk between the lines', () => {
    const cutLine = fc.constantFrom(...streams.flat()).map((line) => line.slice(0, -1));
    const junk = fc.oneof(fc.string({ unit: 'binary' }), fc.json(), cutLine, fc.constant(SCARY));
    const isUnmoved = (lines, extras) => {
      const mixed = lines.flatMap((line, index) => [extras[index] ?? '', line]);
      expect(reducerFed(cli, mixed).finish(exited())).toEqual(reducerFed(cli, lines).finish(exited()));
    };
    fc.assert(fc.property(fc.constantFrom(...streams), fc.array(junk), isUnmoved), { seed: 3, numRuns: 60 });
  });

  test('gives a whole outcome for real events in any order with any field spoilt', () => {
    const spoil = ([line, nth, value]) => {
      let seen = 0;
      return JSON.stringify(JSON.parse(line), (_, old) => (seen++ === nth ? value : old));
    };
    const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('constructor', 'ffffffff-ffff', -1, 1e308));
    const event = fc.tuple(fc.constantFrom(...streams.flat()), fc.nat(25), value).map(spoil);
    const isWhole = (lines) => {
      const reducer = reducerFed(cli, lines);
      const outcome = reducer.finish(exited(1));
      expect(JSON.parse(JSON.stringify([outcome, reducer.progress()]))).toEqual([outcome, reducer.progress()]);
      expect(outcome).toMatchObject({ text: expect.any(String), outputTokens: expect.toSatisfy((n) => n >= 0) });
    };
    fc.assert(fc.property(fc.array(event), isWhole), { seed: 4, numRuns: 300 });
  });

  test("never takes the agent's prose or a tool's output for a failure", () => {
    const lines = success.map((line) => line.replace(/Done\.|(?:Successfully wrote|File created)[^"]*/g, SCARY));
    const cutOff = lines.filter((line) => !/"type":"(?:result|turn.completed)"|"stopReason":"stop"|settled/.test(line));

    expect(reducerFed(cli, lines).finish(exited(1))).toMatchObject({ kind: 'ok', text: SCARY });
    expect(reducerFed(cli, cutOff).finish(exited(1))).toMatchObject({ kind: 'error', cause: 'other' });
  });

  test('shows a running tool, and then the answer', () => {
    const running = { toolRunning: true, answered: false, tools: [expect.stringContaining('sleep 77')] };
    const untilTool = killed.slice(0, killed.findLastIndex((line) => line.includes('sleep 77')) + 1);

    expect(reducerFed(cli, untilTool).progress()).toMatchObject(running);
    expect(reducerFed(cli, success).progress()).toMatchObject({ toolRunning: false, answered: true, mustEnd: false });
  });

  test('holds a few megabytes of a stream of sixty', () => {
    setFlagsFromString('--expose-gc');
    const heap = () => {
      runInNewContext('gc')();
      return process.memoryUsage().heapUsed;
    };
    const call = killed.findLast((line) => line.includes('sleep 77'));
    const reducer = reducerFed(cli, []);
    const before = heap();
    for (let n = 0; n < 600; n++) {
      const line = call.replace(/toolu_|item_|msg_/g, `$&${n}-of-very-many-`).replace('sleep 77', 'x'.repeat(50_000));
      reducer.push('stdout', line);
      reducer.push('stderr', line);
    }

    expect(heap() - before).toBeLessThan(4e6);
    expect(JSON.stringify(reducer.progress()).length).toBeLessThan(2000);
  });
});

describe('paid overage on Claude Code', () => {
  const [init, answer, overage, result] = capture('claude/usage-overage').stdout;
  const toolCall = capture('claude/sigterm-mid-tool').stdout[1];
  const resetsAt = 1_798_180_437_000;

  test('ends a turn that has more to do, as a limit', () => {
    const reducer = reducerFed('claude', [init, toolCall, overage]);

    expect(reducer.progress().mustEnd).toBe(true);
    expect(reducer.finish(exited(143))).toMatchObject({ kind: 'limit', resetsAt, scope: 'account' });
  });

  test('keeps an answer that is already paid for, and shows the window as full', () => {
    expect(reducerFed('claude', [init, answer, overage]).progress().mustEnd).toBe(false);
    expect(reducerFed('claude', [init, answer, overage, result]).finish(exited())).toMatchObject({
      kind: 'ok',
      usage: [{ window: '5h', fraction: 1, resetsAt }],
    });
  });

  test('is seen on a seat that is billed with no window full', () => {
    const info = { status: 'allowed', rateLimitType: 'overage', isUsingOverage: false, overageInUse: true };
    const billed = JSON.stringify({ type: 'rate_limit_event', rate_limit_info: info });
    const reducer = reducerFed('claude', [init, toolCall, billed]);

    expect(reducer.progress().mustEnd).toBe(true);
    expect(reducer.finish(exited(143))).toMatchObject({ kind: 'credits', overage: true, usage: [] });
    expect(reducerFed('claude', [init, answer, billed, result]).finish(exited())).toMatchObject({
      kind: 'ok',
      overage: true,
    });
    expect(
      reducerFed('claude', [init, answer, billed, result], { allowOverage: true }).finish(exited()).overage,
    ).toBeUndefined();
  });

  test("is not what a model's own weekly window is: that blocks the one model", () => {
    const lines = capture('claude/usage-limit-opus').stdout.map((line) =>
      line.replaceAll('seven_day_opus', 'seven_day_overage_included'),
    );

    expect(lines.join()).toContain('seven_day_overage_included');
    expect(reducerFed('claude', lines).finish(exited(1))).toMatchObject({ kind: 'limit', scope: 'model' });
  });

  test('goes on when it is allowed', () => {
    expect(reducerFed('claude', [init, toolCall, overage], { allowOverage: true }).progress().mustEnd).toBe(false);
  });
});

test("an older Claude Code's running totals give the turn's share", () => {
  const result = { type: 'result', is_error: false, total_cost_usd: 4, modelUsage: { opus: { outputTokens: 40 } } };
  const reducer = reducerFed('claude', [result], { resume: { session: 'a', outputTokens: 30 } });

  expect(reducer.finish(exited())).toMatchObject({ outputTokens: 10, costUsd: 1, sessionOutputTokens: 40 });
});

test("Pi's usage comes from ChatGPT's WebSocket too, where a lone window may be the weekly one", () => {
  const reducer = reducerFed('pi', []);
  const primary = { used_percent: 7, window_minutes: 10_080, reset_at: 1_798_515_491 };
  reducer.push('stderr', JSON.stringify({ type: 'codex.rate_limits', rate_limits: { primary, secondary: null } }));

  expect(reducer.progress().usage).toEqual([
    { window: 'weekly', minutes: 10_080, fraction: 0.07, resetsAt: 1_798_515_491_000 },
  ]);
});

test('Pi is ended when its settings ask for more than three retries', () => {
  const overloaded = capture('pi/overload-bounded').stdout.filter((line) => !line.includes('agent_settled'));
  const retrying = (attempt) => reducerFed('pi', [...overloaded, { type: 'auto_retry_start', attempt }]);

  expect([retrying(3).progress().mustEnd, retrying(4).progress().mustEnd]).toEqual([false, true]);
  expect(retrying(4).finish(exited(143)).kind).toBe('transient');
});
