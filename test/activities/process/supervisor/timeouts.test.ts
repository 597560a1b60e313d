import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, vi } from 'vitest';
import { readTurn } from '../../../../activities/process/turn-folder.ts';
import { ended, HANG, isAlive, test, waitFor } from '../fixture.ts';

/** Starts a turn whose supervisor sees some clocks leap an hour once the file `leap` exists. */
function startWithLeap(site, clocks) {
  const preload = join(site.cwd, 'leap.cjs');
  writeFileSync(
    preload,
    `const [os, fs, clocks] = [require('os'), require('fs'), ${JSON.stringify(clocks)}];
    const leap = (clock) => clocks.includes(clock) && fs.existsSync(__dirname + '/leap') ? 3600 : 0;
    const [now, uptime] = [Date.now, os.uptime];
    Date.now = () => now() + leap('wall') * 1000;
    os.uptime = () => uptime() + leap('uptime');`,
  );
  vi.stubEnv('NODE_OPTIONS', `--require ${preload}`);
  const starting = site.start('echo > leap; sleep 0.5', { idleTimeoutMs: 60_000 });
  vi.unstubAllEnvs();
  return starting;
}

/** Far longer than a busy machine keeps an agent's shell waiting. */
const LIMIT_MS = 10_000;

describe.concurrent('timeouts', () => {
  test('time spent frozen counts toward no timeout, and is reported', async ({ site }) => {
    const script = `kill -STOP $PPID; echo $$ > agent.pid; ${waitFor('go')}; kill -CONT $PPID; sleep 0.2`;
    const folder = await site.start(script, { timeoutMs: LIMIT_MS, idleTimeoutMs: LIMIT_MS });
    await site.pidOf('agent');
    await sleep(LIMIT_MS + 200);
    expect(readTurn(folder).kind).toBe('running');
    writeFileSync(join(site.cwd, 'go'), 'go');

    const { result } = await ended(folder);
    expect(result.outcome.kind).toBe('ok');
    expect(result.asleepMs).toBeGreaterThan(LIMIT_MS);
  });

  test('output holds off the idle timeout but not the timeout of the turn', async ({ site }) => {
    const limits = { timeoutMs: LIMIT_MS + 2000, idleTimeoutMs: LIMIT_MS };
    const result = await site.run('while :; do echo busy; sleep 0.1; done', limits);
    expect(result).toMatchObject({ outcome: { kind: 'timeout', cause: 'turn' }, cutShort: false });
    expect(result.outcome.text).toContain('busy');
  });

  test('a silent agent is ended as idle', async ({ site }) => {
    const { outcome } = await site.run(HANG, { idleTimeoutMs: LIMIT_MS, keepBackground: true });
    expect(outcome).toMatchObject({ kind: 'timeout', cause: 'idle' });
    expect(isAlive(await site.pidOf('agent'))).toBe(false);
  });

  test('an agent that floods its output is still timed out', async ({ site }) => {
    const { outcome } = await site.run('yes', { timeoutMs: 300 });
    expect(outcome).toMatchObject({ kind: 'timeout', cause: 'turn' });
  });

  test('setting the wall clock is neither time awake nor time asleep', async ({ site }) => {
    const { result } = await ended(await startWithLeap(site, ['wall']));
    expect(result.outcome.kind).toBe('ok');
    expect(result.endedAt - result.startedAt).toBeGreaterThan(3_600_000);
    expect(result.asleepMs).toBeLessThan(3_600_000 / 2);
  });

  test('a suspend, which stops the monotonic clock, is time asleep', async ({ site }) => {
    const { result } = await ended(await startWithLeap(site, ['wall', 'uptime']));
    expect(result.outcome.kind).toBe('ok');
    expect(result.asleepMs).toBeGreaterThan(3_599_000);
  });
});
