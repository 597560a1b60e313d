import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { digest } from '../../../activities/store/digest.ts';
import { endpoint } from '../../support/endpoint.ts';
import { CLI, scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { reboot } from '../../support/outage.ts';
import { scratchFolder, until } from '../../support/scratch.ts';
import { installPackage } from '../../worker/support.ts';
import { ACTOR_ONLY, committedBy, endings, finished, HALF_WAY, launchTo, livingAgents } from './support.ts';

const OWN_PROCESSES = ['--user', '--map-root-user', '--pid', '--fork', '--mount-proc', '--kill-child'];
const canUnshare = spawnSync('unshare', [...OWN_PROCESSES, 'true']).status === 0;

const hasSqlite = spawnSync('python3', ['-c', 'import sqlite3']).status === 0;

const hostLog = (home) => readFileSync(join(home.folder, 'logs/host.log'), 'utf8');
const unwrapped = (text) => text.replace(/\s+/g, ' ');

test('a server or a worker that crashes at each start is named in every view and an alert, until it starts', async () => {
  const [phone, tools] = [await endpoint(), scratchFolder()];
  const [binary, broken] = [join(tools, 'temporal'), join(tools, 'broken')];
  const script = `[ -e '${broken}' ] && echo 'Error: disk on fire' >&2 && exit 1\nexec '${process.env.OUROBOROS_TEMPORAL_BIN}' "$@"`;
  writeFileSync(binary, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const home = scratchHome({ OUROBOROS_TEMPORAL_BIN: binary });
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY, env: { NTFY_URL: `${phone.url}/topic` } });
  const alerted = (words) => until(() => phone.requests.some(({ body }) => body.includes(words)));
  await launchTo('half', run);

  writeFileSync(broken, '');
  home.kill(['server']);
  const cause = 'The server keeps ending: disk on fire';
  await alerted(cause);
  const need = { kind: 'host', text: expect.stringContaining(cause), command: 'ouroboros resume run' };
  expect(await run.status()).toMatchObject({ state: 'interrupted', needs: [need] });
  for (const view of ['status', 'report']) expect(unwrapped(await run.ouroboros(view))).toContain(cause);
  expect(await run.attempt(['list'])).toMatchObject({
    stdout: expect.stringContaining('needs you'),
    stderr: need.text,
  });
  expect(await run.attempt(['resume'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
  expect((await run.status()).needs).toEqual([need]);
  rmSync(broken);
  await until(() => home.state().cluster);
  expect(await run.status()).toMatchObject({ state: 'running', needs: [] });

  const { folder, cli } = installPackage({ id: 'broken', version: '99.0.0' });
  writeFileSync(join(folder, 'dist/worker.js'), "throw new Error('no such native module');");
  await run.attempt(['up'], { cli });
  await alerted('The worker keeps ending: no such native module');
  expect((await run.status()).needs).toMatchObject([{ kind: 'host', text: expect.stringContaining('worker.log') }]);
  await run.ouroboros('resume');
  run.open('half');
  await finished(run, 1);
});

test('SIGTERM to the host and the worker leaves the run going, and a shutdown or a service manager ends them', async () => {
  const home = scratchHome();
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  const survive = async () => {
    const { host, worker } = home.state().pids;
    const names = await execa('ps', ['-o', 'comm=,command=', '-p', `${host},${worker}`]);
    expect(names.stdout).not.toContain('node');
    // The worker is slow to notice its signal, as a busy one is.
    process.kill(worker, 'SIGSTOP');
    home.kill(['host', 'worker'], 'SIGTERM');
    await sleep(700).finally(() => process.kill(worker, 'SIGCONT'));
    await until(() => home.state().workerReady && home.state().pids.worker !== worker);
    expect(home.state().pids.host).toBe(host);
  };
  await launchTo('half', run);
  await survive();
  expect(hostLog(home)).toContain('Ignoring SIGTERM');

  const { host } = home.state().pids;
  const children = (await execa('pgrep', ['-P', String(host)])).stdout.split('\n');
  await execa('kill', ['-TERM', String(host), ...children]);
  await until(() => !Object.values(home.state().pids).some(Boolean));

  const service = home.ouroboros(['up', '--foreground']);
  await until(() => home.state().workerReady);
  await survive();
  run.open('half');
  await finished(run, 1);
  service.kill('SIGTERM');
  expect(await service).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('it got SIGTERM') });
  expect(home.state().pids).toEqual({ host: null, server: null, worker: null });
});

test.runIf(canUnshare)('where the host cannot be seen, its run is running and nothing replaces it', async () => {
  const home = scratchHome();
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  const sandboxed = (...args) =>
    execa('unshare', [...OWN_PROCESSES, process.execPath, CLI, ...args], {
      cwd: run.root,
      env: home.env,
      reject: false,
    });
  await launchTo('half', run);
  const { pids } = home.state();

  expect(JSON.parse((await sandboxed('status', '--json')).stdout)).toMatchObject({ state: 'running', needs: [] });
  expect(await sandboxed('up')).toMatchObject({ exitCode: 0 });
  for (const args of [['down'], ['up', '--foreground']]) {
    expect(await sandboxed(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('cannot be seen') });
  }
  expect(home.state().pids).toEqual(pids);
  expect(hostLog(home).match(/Host starting/g)).toHaveLength(1);

  expect(await sandboxed('stop', '--now')).toMatchObject({ exitCode: 0 });
  expect(livingAgents(run)).toEqual([]);
  expect(committedBy(run, 'work')).toEqual(['half.txt']);

  // As a container that is restarted on the same home.
  await home.end();
  expect(await sandboxed('up')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('The host is up') });
  expect(hostLog(home).match(/Host starting/g)).toHaveLength(2);
});

test('a lost database has one story in every command, nothing is deleted, and "run" continues', async () => {
  const home = scratchHome();
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  const database = join(home.folder, 'server/temporal.db');
  const setAside = () => readdirSync(join(home.folder, 'server')).filter((name) => /\.old-\d+$/.test(name));
  await launchTo('half', run);

  await reboot(home, [run]);
  writeFileSync(database, 'Not a database.');
  const { needs } = await run.status();
  const text = expect.stringContaining(`${database}, was damaged`);
  expect(needs).toEqual([{ kind: 'lost', text, command: 'ouroboros run --run-name run' }]);
  const story = `${needs[0].text} ${needs[0].command}`;
  const resumed = await run.attempt(['resume']);
  expect([resumed.exitCode, unwrapped(resumed.stderr)]).toEqual([2, expect.stringContaining(story)]);
  expect(unwrapped(await run.ouroboros('doctor'))).toContain(story);

  run.setScript({ actor: async ({ gate }) => void (await gate('second')) });
  expect(await run.attempt(['run'])).toMatchObject({ exitCode: 0, stderr: text });
  expect(committedBy(run, 'work')).toEqual(['half.txt']);
  expect(setAside().map((name) => readFileSync(join(home.folder, 'server', name), 'utf8'))).toEqual([
    'Not a database.',
  ]);
  await run.reached('second');

  // Only a server can see this damage.
  home.kill(['host']);
  await home.end();
  truncateSync(`${database}-wal`, 0);
  truncateSync(database, 4096);
  expect(await run.attempt(['resume'])).toMatchObject({ exitCode: 2, stderr: text });
  await run.when(({ stopped }) => stopped?.reason === 'lost');
  expect((await run.status()).needs).toMatchObject([{ kind: 'lost', text }]);
  expect(setAside()).toHaveLength(2);
  expect(livingAgents(run)).toEqual([]);
});

test.runIf(hasSqlite)('damage that the server starts with, and then fails every query on, is found too', async () => {
  const home = scratchHome();
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  const database = join(home.folder, 'server/temporal.db');
  await launchTo('half', run);
  await reboot(home, [run]);
  const findPage = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute('pragma wal_checkpoint(truncate)')
print(db.execute("select rootpage from sqlite_master where name = 'executions'").fetchone()[0])`;
  const page = Number((await execa('python3', ['-c', findPage, database])).stdout);
  writeFileSync(database, readFileSync(database).fill(7, (page - 1) * 4096, page * 4096));

  const text = expect.stringContaining('database disk image is malformed');
  expect(await run.attempt(['resume'])).toMatchObject({ exitCode: 2, stderr: text });
  await run.when(({ stopped }) => stopped?.reason === 'lost');
  expect((await run.status()).needs).toMatchObject([{ kind: 'lost', text }]);
  expect(committedBy(run, 'work')).toEqual(['half.txt']);
});

test('a run goes on through damage to every state file of the home, and the user is told of each', async () => {
  const home = scratchHome();
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  await launchTo('half', run);
  const launch = run.launch();
  const folder = `runs/${launch.runId}`;
  await until(() => existsSync(join(home.folder, folder, 'turns', run.view().turn.id, 'pulse.json')));
  const pointer = `locks/${digest(launch.dir, 16)}/turn`;
  const zeroed = ['host/state.json', 'host/cluster.json', 'host/lock/1', pointer, `${folder}/git/ledger.json`];
  const cut = ['launch.json', 'charter.json', 'environment.json', 'journal.jsonl', `executions/${launch.id}`];
  const damage = (file, change) =>
    writeFileSync(join(home.folder, file), change(readFileSync(join(home.folder, file))));
  const { pids } = home.state();

  for (const file of [...zeroed, `${folder}/turns/${run.view().turn.id}/claim.json`])
    damage(file, (bytes) => bytes.fill(0));
  for (const file of cut) damage(`${folder}/${file}`, (bytes) => bytes.subarray(0, bytes.length >> 1));

  const { stdout, stderr } = await run.attempt(['status', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ state: 'running', iteration: 1, needs: [] });
  expect(stderr).toContain(`${folder}/launch.json was damaged`);
  await run.when(({ notices }) => notices.some(({ text }) => text.includes('launch.json was damaged')));
  run.open('half');
  expect((await finished(run, 1)).stopReason).toBe('max_iterations');
  expect(endings(run)).toEqual(['ok']);
  expect(committedBy(run, 'work')).toEqual(['half.txt', 'work-1.txt']);
  expect(home.state().pids).toEqual(pids);
  const doctor = await run.ouroboros('doctor', '--json');
  for (const file of [...zeroed, ...cut.filter((name) => name !== 'environment.json')]) {
    expect(doctor).toContain(`${file} was damaged`);
  }
  expect(readdirSync(join(home.folder, folder)).filter((name) => name.startsWith('environment'))).toEqual([]);
});
