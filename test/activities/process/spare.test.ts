import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { afterEach, describe, expect, vi } from 'vitest';
import { keepSpareSupervisor, takeSpare } from '../../../activities/process/start-turn.ts';
import { endTurn } from '../../../activities/process/stop-turn.ts';
import { readTurn } from '../../../activities/process/turn-folder.ts';
import { builtFile } from '../../../activities/store/installation.ts';
import { until } from '../../support/scratch.ts';
import { ended, HANG, isAlive, supervisorOf, test } from './fixture.ts';

function supervisorsOf(parent) {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8' }).split('\n');
  return rows
    .filter((row) => /ouroboros-turn|supervisor\.js/.test(row))
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter(([pid, ppid]) => ppid === parent && isAlive(pid))
    .map(([pid]) => pid);
}

/** A spare that was dismissed earlier may still be exiting, so only new ones are counted. */
function supervisorsSince(before) {
  return supervisorsOf(process.pid).filter((pid) => !before.includes(pid));
}

function startSpare() {
  const before = supervisorsOf(process.pid);
  keepSpareSupervisor();
  return supervisorsSince(before)[0];
}

/** Builds a stand-in for the worker that keeps a spare, starts a turn, and ends when its input does. */
async function buildWorker(site, folder, spec) {
  const contents = `
    import { keepSpareSupervisor } from './activities/process/start-turn.ts';
    import { startTurn } from './activities/process/start-turn.ts';
    keepSpareSupervisor();
    startTurn(${JSON.stringify(folder)}, ${JSON.stringify(spec)}).then(() => console.log('started'));
    process.stdin.resume();`;
  const outfile = join(site.cwd, `worker-${basename(folder)}.mjs`);
  const installation = { contents: `export const builtFile = () => ${JSON.stringify(builtFile('supervisor.js'))}` };
  const plugins = [
    { name: 'installation', setup: (on) => on.onLoad({ filter: /installation\.ts$/ }, () => installation) },
  ];
  const stdin = { contents, resolveDir: '.' };
  await build({ stdin, outfile, plugins, bundle: true, platform: 'node', format: 'esm' });
  return outfile;
}

describe('a spare supervisor', () => {
  afterEach(() => {
    vi.useRealTimers();
    takeSpare()?.stdin.end();
  });

  test('takes the next turn, and another is started', async ({ site }) => {
    // With its timer stopped, the worker waits for the spare however slowly that starts.
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const spare = startSpare();
    const before = supervisorsOf(process.pid);
    const folder = await site.start(HANG);
    expect(supervisorOf(folder)).toBe(spare);
    expect(supervisorsSince(before)).toHaveLength(1);
  });

  test('that has died costs no turn', async ({ site }) => {
    process.kill(startSpare(), 'SIGKILL');
    expect((await site.run('echo fine')).outcome.text).toBe('fine');
  });

  test('exits after a minute unused, and is there again while a turn is watched', async ({ site }) => {
    const folder = await site.start(HANG);
    takeSpare()?.stdin.end();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const spare = startSpare();
    vi.advanceTimersByTime(60_000);
    vi.useRealTimers();
    await until(() => !isAlive(spare));

    const before = supervisorsOf(process.pid);
    const watching = ended(folder);
    expect(supervisorsSince(before)).toHaveLength(1);
    await endTurn(folder);
    await watching;
  });

  for (const how of ['exits', 'is killed']) {
    test(`goes when the worker ${how}, and the running turn stays`, async ({ site }) => {
      const folder = site.newFolder();
      const worker = spawn(process.execPath, [await buildWorker(site, folder, site.spec(HANG))]);
      await once(worker.stdout, 'data');
      // If the first spare was slow, a second supervisor was asked too, and the one that lost is exiting.
      const spare = await until(() => {
        const idle = supervisorsOf(worker.pid).filter((pid) => pid !== supervisorOf(folder));
        return idle.length === 1 && idle[0];
      });
      expect(isAlive(spare)).toBe(true);

      if (how === 'exits') worker.stdin.end();
      else worker.kill('SIGKILL');
      await once(worker, 'exit');
      await until(() => !isAlive(spare));
      expect(isAlive(await site.pidOf('agent'))).toBe(true);
      expect(readTurn(folder).kind).toBe('running');
    });
  }
});

test('a turn inside a turn ends only its own, and is ended with the outer one', async ({ site }) => {
  const [first, second] = [site.newFolder(), site.newFolder()];
  const nested = async (folder, name) => {
    const worker = await buildWorker(site, folder, site.spec(`echo $$ > ${name}.pid; exec sleep 600`));
    return `node ${worker} < /dev/null`;
  };
  const outer = await site.start(`${await nested(first, 'first')}; ${await nested(second, 'second')}; ${HANG}`);
  const pids = await Promise.all(['agent', 'first', 'second'].map(site.pidOf));

  await endTurn(first);
  expect(pids.map(isAlive)).toEqual([true, false, true]);
  await endTurn(outer);
  expect([...pids, supervisorOf(second)].filter(isAlive)).toEqual([]);
});
