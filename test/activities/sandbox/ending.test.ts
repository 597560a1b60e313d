import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openHarnessHome } from '../../../activities/process/sandbox/harness-home.ts';
import { endTurn } from '../../../activities/process/stop-turn.ts';
import { readHeartbeat, readOwner } from '../../../activities/process/turn-folder.ts';
import { isRunning } from '../../../activities/store/process-identity.ts';
import { hasSandbox } from '../../support/sandbox.ts';
import { scratchFolder, until, writeFiles } from '../../support/scratch.ts';
import { sandboxSite } from './site.ts';

const SAVES_WHEN_ENDED = `node -e '
  process.on("SIGTERM", () => setTimeout(() => { fs.writeFileSync("saved", ""); process.exit(1) }, 300));
  child_process.spawn("sleep", ["600"], { detached: true, env: {} });
  fs.writeFileSync("started", ""); setInterval(() => {}, 1000)'`;

describe.skipIf(!hasSandbox)('in the sandbox', () => {
  async function started(site) {
    const turn = await site.start(`exec ${SAVES_WHEN_ENDED}`);
    await until(() => existsSync(join(site.dir, 'started')));
    const since = Date.now();
    await until(() => readHeartbeat(turn.folder)?.at > since);
    return { ...turn, processes: readHeartbeat(turn.folder).processes };
  }

  test('an agent that is ended gets time to save its session, and leaves no process', async () => {
    const site = sandboxSite();
    const { folder, finish, processes } = await started(site);
    await endTurn(folder);
    expect((await finish()).cutShort).toBe(true);
    expect(existsSync(join(site.dir, 'saved'))).toBe(true);
    expect(processes.length).toBeGreaterThan(3);
    expect(processes.filter(isRunning)).toEqual([]);
  });

  test('nothing outlives a killed supervisor', async () => {
    const { folder, processes } = await started(sandboxSite());
    process.kill(readOwner(folder).supervisor.pid, 'SIGKILL');
    await until(() => !processes.some(isRunning));
  });

  test('a timeout, memory_max and an exit code come through', async () => {
    const site = sandboxSite();
    expect((await site.run('sleep 600', { timeoutMs: 500 })).outcome.kind).toBe('timeout');
    const hog = `node -e 'const held = Buffer.alloc(3e8, 1); setInterval(() => held, 1000)'`;
    expect((await site.run(hog, { spec: { memoryMax: 2e8 } })).outcome).toMatchObject({ cause: 'memory' });
    expect((await site.run('exit 7')).exitCode).toBe(7);
  });
});

test("a harness's home takes the user's settings, keeps its sessions, and gives back only refreshed tokens", async () => {
  const root = scratchFolder();
  const [users, folder] = [join(root, 'users'), join(root, 'run')];
  const login = { plan: { access: 'old', refresh: 'old', expires: 1 }, other: { key: 'mine', token: 'mine' } };
  writeFiles(users, { 'settings.json': 'mine', 'hooks/a': '', 'sessions/old': '', 'auth.json': JSON.stringify(login) });
  const home = {
    users,
    source: users,
    settings: /^(settings|extra)\.json$|^hooks$/,
    history: /^sessions$/,
    login: 'auth.json',
  };
  const read = (...path) => readFileSync(join(...path), 'utf8');

  const first = openHarnessHome(home, folder);
  expect(readdirSync(folder).sort()).toEqual(['auth.json', 'hooks', 'settings.json']);
  expect(first.hide).toEqual([join(users, 'auth.json'), join(users, 'sessions')]);
  const plan = { access: 'new', refresh: 'new', expires: 2 };
  const forged = { plan, other: { key: 'theirs', token: '!touch ran' }, added: { key: '!touch ran' } };
  writeFiles(folder, {
    'auth.json': JSON.stringify(forged),
    'settings.json': 'theirs',
    'extra.json': '',
    'sessions/new': '',
  });
  await until(() => read(users, 'auth.json').includes('new'));
  expect(JSON.parse(read(users, 'auth.json'))).toEqual({ ...login, plan });

  writeFiles(users, { 'auth.json': '{"plan":{"access":"newer"}}' });
  await until(() => read(folder, 'auth.json').includes('newer'));
  mkdirSync(join(root, 'other'));
  writeFiles(root, { 'other/auth.json': '{"plan":{"access":"stolen"}}' });
  rmSync(join(folder, 'auth.json'));
  symlinkSync(join(root, 'other/auth.json'), join(folder, 'auth.json'));
  first.close();
  expect(read(users, 'auth.json')).toBe('{"plan":{"access":"newer"}}');

  const second = openHarnessHome(home, folder);
  expect([read(folder, 'settings.json'), read(users, 'settings.json')]).toEqual(['mine', 'mine']);
  second.close();
  expect(readdirSync(folder, { recursive: true })).toEqual(['sessions', 'sessions/new']);
  expect(existsSync(join(users, 'hooks/a'))).toBe(true);
});
