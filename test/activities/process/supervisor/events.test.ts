import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, describe, expect, vi } from 'vitest';
import { endTurn } from '../../../../activities/process/stop-turn.ts';
import { readTurn } from '../../../../activities/process/turn-folder.ts';
import { until } from '../../../support/scratch.ts';
import { ended, HANG, isAlive, supervisorOf, test, tool } from '../fixture.ts';

const built = vi.hoisted(() => ({ supervisor: '' }));
vi.mock('../../../../activities/store/installation.ts', () => ({ builtFile: () => built.supervisor }));

// The real supervisor, built around a harness whose events a shell script can write.
beforeAll(async () => {
  const dist = mkdtempSync(join(tmpdir(), 'ouroboros-test-'));
  built.supervisor = join(dist, 'supervisor.mjs');
  const path = join(import.meta.dirname, 'scripted-registry.ts');
  await build({
    entryPoints: ['activities/agents/supervisor.ts'],
    outfile: built.supervisor,
    bundle: true,
    platform: 'node',
    format: 'esm',
    // Bundled CommonJS packages expect it.
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
    plugins: [{ name: 'scripted', setup: (on) => on.onResolve({ filter: /harness\/registry/ }, () => ({ path })) }],
  });
  return () => rmSync(dist, { recursive: true });
});

/** The pid is noted first, since the answer starts the time that the agent has left. */
const ANSWER_AND_HANG = 'echo $$ > agent.pid; echo answer; exec sleep 600';

describe.concurrent("what the agent's events make the supervisor do", () => {
  test('a CLI that answers and never exits is ended, past its timeout, with the answer kept', async ({ site }) => {
    const result = await site.run(ANSWER_AND_HANG, { timeoutMs: 2000, idleTimeoutMs: 2000 });
    expect(result).toMatchObject({ outcome: { kind: 'ok', text: 'answer' }, exitCode: null, cutShort: false });
    expect(isAlive(await site.pidOf('agent'))).toBe(false);
  });

  test('ending a CLI that lingers spares the background it was to keep', async ({ site }) => {
    const script = `${tool('server')}; sleep 600 & echo $! > launched.pid; ${ANSWER_AND_HANG}`;
    await site.run(script, { keepBackground: true });
    const pids = await Promise.all(['agent', 'launched', 'server'].map(site.pidOf));
    expect(pids.map(isAlive)).toEqual([false, false, true]);
  });

  test('a running tool holds off the idle timeout', async ({ site }) => {
    const { outcome } = await site.run(`echo tool; sleep 1.5; echo toolEnd; ${HANG}`, { idleTimeoutMs: 1000 });
    expect(outcome).toMatchObject({ kind: 'timeout', cause: 'idle', text: 'tool\ntoolEnd' });
  });

  test('a CLI that hangs after a limit has met a limit', async ({ site }) => {
    const { outcome } = await site.run(`echo limit; ${HANG}`, { timeoutMs: 1000 });
    expect(outcome).toMatchObject({ kind: 'limit', resetsAt: 5 });
  });

  test('a CLI that has answered gets time to exit by itself', async ({ site }) => {
    expect(await site.run('echo answer; sleep 0.3; exit 7')).toMatchObject({ outcome: { kind: 'ok' }, exitCode: 7 });
  });

  test('a turn ended after its answer is not cut short', async ({ site }) => {
    const folder = await site.start(`echo answer; echo session; ${HANG}`);
    await until(() => readTurn(folder).progress?.answered || readTurn(folder).result);
    await endTurn(folder);
    expect(readTurn(folder).result).toMatchObject({ outcome: { kind: 'ok' }, cutShort: false });
  });

  test("a turn that must end is ended, with the reducer's outcome", async ({ site }) => {
    const result = await site.run(`echo overage; ${HANG}`);
    expect(result).toMatchObject({ outcome: { kind: 'transient', detail: 'Spending overage.' }, cutShort: false });
  });

  test('progress shows while the turn runs, and a lost turn still names its session', async ({ site }) => {
    const folder = await site.start(`echo session; echo tool; ${HANG}`);
    await until(() => readTurn(folder).progress?.toolRunning);
    process.kill(supervisorOf(folder), 'SIGKILL');
    expect(await ended(folder)).toMatchObject({ kind: 'lost', progress: { session: 's-1', tools: ['npm test'] } });
  });

  test('a bug in the supervisor ends the agent and gives a result with the facts so far', async ({ site }) => {
    const { outcome } = await site.run('echo $$ > agent.pid; echo session; echo bug; exec sleep 600');
    expect(outcome).toMatchObject({ kind: 'error', cause: 'other', session: 's-1' });
    expect(outcome.detail).toContain('a bug in the reducer');
    expect(isAlive(await site.pidOf('agent'))).toBe(false);
  });
});
