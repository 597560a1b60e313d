import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { NO_TURN, processesSince, TURN_MARKER } from '../../../activities/process/process-table.ts';
import { startTurn } from '../../../activities/process/start-turn.ts';
import { endTurn } from '../../../activities/process/stop-turn.ts';
import {
  readHeartbeat,
  readOwner,
  readTurn,
  writeHeartbeat,
  writeOwner,
} from '../../../activities/process/turn-folder.ts';
import { identify } from '../../../activities/store/process-identity.ts';
import { until } from '../../support/scratch.ts';
import { ended, HANG, isAlive, supervisorOf, test, tool, waitFor } from './fixture.ts';

/** A tool with no marker and a session of its own, whose parent exits on `go`. Only memory can find it then. */
const UNMARKED = `node -e '
  const child = child_process.spawn("/bin/sleep", ["600"], { detached: true, env: {} });
  fs.writeFileSync("unmarked.pid", String(child.pid));
  setInterval(() => fs.existsSync("go") && process.exit(), 50)'`;

const remembered = (folder, pid) => until(() => readHeartbeat(folder)?.processes.some((each) => each.pid === pid));

describe.concurrent('ending a turn', () => {
  for (const frozen of [false, true]) {
    test(`a ${frozen ? 'frozen' : 'live'} supervisor ends agent and tools, and says so`, async ({ site }) => {
      const folder = await site.start(`echo so far; ${tool('tool')}; ${HANG}`, { keepBackground: true });
      const pids = [await site.pidOf('agent'), await site.pidOf('tool')];
      if (frozen) for (const pid of [supervisorOf(folder), ...pids]) process.kill(pid, 'SIGSTOP');

      expect(await endTurn(folder)).toEqual({ survivors: true });
      expect(pids.filter(isAlive)).toEqual([]);
      expect(readTurn(folder).result).toMatchObject({ cutShort: true, outcome: { kind: 'error', text: 'so far' } });
      expect(await endTurn(folder)).toEqual({ survivors: false });
    });
  }

  test('an agent that exits cleanly when it is ended has not succeeded', async ({ site }) => {
    const folder = await site.start('trap "exit 0" TERM; echo $$ > agent.pid; while :; do sleep 1; done');
    await site.pidOf('agent');
    await endTurn(folder);
    expect(readTurn(folder).result).toMatchObject({ exitCode: 0, cutShort: true, outcome: { kind: 'error' } });
  });

  test('an agent that ignores SIGTERM is killed', async ({ site }) => {
    const folder = await site.start(`trap "" TERM; ${HANG}`);
    const agent = await site.pidOf('agent');
    await endTurn(folder);
    expect(isAlive(agent)).toBe(false);
    expect(readTurn(folder).result).toMatchObject({ cutShort: true, exitCode: null });
  });

  test('when the supervisor and its orphan reaper are killed the turn is lost, and what is left of it is found', async ({
    site,
  }) => {
    const folder = await site.start(`${tool('tool')}; ${UNMARKED}; ${HANG}`);
    await remembered(folder, await site.pidOf('unmarked'));
    writeFileSync(join(site.cwd, 'go'), 'go');
    const pids = await Promise.all(['agent', 'tool', 'unmarked'].map(site.pidOf));
    const { supervisor } = readOwner(folder);
    const isDeputy = ({ parent, identity }) => parent === supervisor.pid && !pids.includes(identity.pid);
    for (const { identity } of processesSince(supervisor).filter(isDeputy)) process.kill(identity.pid, 'SIGKILL');
    process.kill(supervisor.pid, 'SIGKILL');

    const state = await ended(folder);
    expect(state.kind).toBe('lost');
    expect(state.lastSeenAt).toBeGreaterThan(state.startedAt);
    expect(pids.filter(isAlive)).toEqual(pids);
    expect(await endTurn(folder)).toEqual({ survivors: true });
    expect(pids.filter(isAlive)).toEqual([]);
    expect(readTurn(folder)).toEqual({ ...state, lastSeenAt: expect.toSatisfy((at) => at > state.lastSeenAt) });
  });

  test('when only the supervisor is killed, its agent and tools end with nobody asking', async ({ site }) => {
    const folder = await site.start(`${tool('tool')}; ${HANG}`);
    const pids = await Promise.all(['agent', 'tool'].map(site.pidOf));
    const killedAt = Date.now();
    process.kill(supervisorOf(folder), 'SIGKILL');

    await until(() => !pids.some(isAlive));
    expect(readTurn(folder)).toMatchObject({ kind: 'lost', lastSeenAt: expect.toSatisfy((at) => at >= killedAt) });
  });

  test('a shutdown ends the agent and leaves the turn lost, to be resumed', async ({ site }) => {
    const folder = await site.start(HANG);
    const agent = await site.pidOf('agent');
    process.kill(supervisorOf(folder), 'SIGTERM');
    expect((await ended(folder)).kind).toBe('lost');
    expect(isAlive(agent)).toBe(false);
  });

  test('a turn ended before it starts never starts', async ({ site }) => {
    const folder = site.newFolder();
    const starting = startTurn(folder, site.spec('echo ran > runs'));
    expect(await endTurn(folder)).toEqual({ survivors: false });
    await starting;
    expect((await ended(folder)).result.cutShort).toBe(true);
    expect(site.read('runs')).toBeNull();
  });

  test('deleting the folder ends the turn', async ({ site }) => {
    const folder = await site.start(HANG);
    const pids = [await site.pidOf('agent'), supervisorOf(folder)];
    rmSync(join(folder, 'claim.json'));
    await until(() => !pids.some(isAlive));
    expect(existsSync(join(folder, 'result.json'))).toBe(false);
  });

  test('while nothing can be written the agent is still ended, and the result waits', async ({ site }) => {
    const folder = site.newFolder();
    const obstacles = ['output.log', 'pulse.json', 'result.json'].map((name) => join(folder, name));
    for (const path of obstacles) mkdirSync(path, { recursive: true });
    await startTurn(folder, site.spec(`${tool('tool')}; echo answer`));
    const pid = await site.pidOf('tool');
    await until(() => !isAlive(pid));
    await sleep(300);

    for (const path of obstacles) rmdirSync(path);
    expect((await ended(folder)).result.outcome).toMatchObject({ kind: 'ok', text: 'answer' });
  });
});

describe.concurrent('what a turn leaves running', () => {
  test('is ended with it, marked or not', async ({ site }) => {
    const inSession = 'env -i /bin/sleep 600 & echo $! > orphan.pid';
    const folder = await site.start(`${tool('tool')}; ${UNMARKED}; ${inSession}`);
    await remembered(folder, await site.pidOf('unmarked'));
    writeFileSync(join(site.cwd, 'go'), 'go');

    expect((await ended(folder)).result.outcome.kind).toBe('ok');
    const pids = await Promise.all(['tool', 'unmarked', 'orphan'].map(site.pidOf));
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test('is ended even while it forks and exits, as a daemon does', async ({ site }) => {
    // Each generation starts the next and exits. The last one stays.
    writeFileSync(join(site.cwd, 'hop'), '[ $1 = 0 ] && exec sleep 600\nsh hop $(($1 - 1)) &');
    const script = `node -e 'child_process.spawn("sh", ["hop", "300"], { detached: true, stdio: "ignore" }).unref()'`;
    const { folder } = await site.run(script);
    await sleep(500);
    expect(await endTurn(folder)).toEqual({ survivors: false });
  });

  test('with keepBackground outlives its supervisor and later turns, and can still print', async ({ site }) => {
    const script = `${waitFor('go')}; head -c 1000000 /dev/zero && echo log >&2 && echo yes > printed; exec sleep 600`;
    const { folder } = await site.run(tool('server', { script }), { keepBackground: true });
    await until(() => !isAlive(supervisorOf(folder)));
    await site.run('true');
    expect(await endTurn(folder)).toEqual({ survivors: false });
    writeFileSync(join(site.cwd, 'go'), 'go');
    await until(() => site.read('printed'));

    expect(await endTurn(folder, { background: true })).toEqual({ survivors: true });
    expect(isAlive(await site.pidOf('server'))).toBe(false);
  });

  test('is spared if it was started as a host is, though it holds the pipes', async ({ site, onTestFinished }) => {
    const env = `{ ...process.env, ${TURN_MARKER}: "${NO_TURN}" }`;
    const start = `child_process.spawn("sleep", ["600"], { detached: true, stdio: "inherit", env: ${env} })`;
    const folder = await site.start(`node -e 'fs.writeFileSync("host.pid", String(${start}.pid))'`);
    const host = await site.pidOf('host');
    onTestFinished(() => void process.kill(host));
    await endTurn(folder);
    expect(readTurn(folder).kind).toBe('finished');
    expect(isAlive(host)).toBe(true);
  });

  test("does not include another run's agent, launched from a shell in this turn", async ({ site }) => {
    const first = await site.start(HANG);
    const other = await site.start('echo $$ > other.pid; exec sleep 600', {
      env: { [TURN_MARKER]: readOwner(first).marker },
    });
    const agent = await site.pidOf('other');
    await endTurn(first);
    expect(isAlive(agent)).toBe(true);
    expect(readTurn(other).kind).toBe('running');
  });

  test('does not include a stranger that now has a remembered pid', async ({ site, onTestFinished }) => {
    const child = spawn('sleep', ['600']);
    onTestFinished(() => void child.kill());
    const stranger = identify(child.pid);
    const earlier = { ...stranger, started: identify(1).started };

    for (const past of [earlier, { ...stranger, boot: 'an earlier boot' }]) {
      const folder = site.newFolder();
      writeOwner(folder, { kind: 'supervised', startedAt: 1, supervisor: past, marker: 'abc' });
      writeHeartbeat(folder, { at: 2, progress: null, processes: [past] });
      expect(readTurn(folder)).toEqual({ kind: 'lost', startedAt: 1, lastSeenAt: 2, progress: null });
      expect(await endTurn(folder)).toEqual({ survivors: false });
    }
    expect(isAlive(child.pid)).toBe(true);
  });
});
