import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { identify } from '../../../activities/store/process-identity.ts';
import { prepareDatabase } from '../../../worker/server/database.ts';
import { scratchHome } from '../../support/host.ts';
import { removeFolder, scratchFolder, until, writeFiles } from '../../support/scratch.ts';
import { expectWorkerServes, freePort, installPackage, openWorkflow, plantLiveRun, up } from '../support.ts';

const living = (pids) => Object.values(pids).filter((pid) => identify(pid));
const hostLog = (home) => readFileSync(join(home.folder, 'logs/host.log'), 'utf8').trim().split('\n').map(JSON.parse);

function standInServer(script) {
  const binary = join(scratchFolder(), 'temporal');
  writeFileSync(binary, `#!/bin/sh\n[ "$1" = --version ] && echo '(Server 1.31.0)' && exit\n${script}\n`, {
    mode: 0o755,
  });
  return binary;
}

test('commands at once get one working host, over a stale lock and a database whose first start was killed', async () => {
  const metrics = `127.0.0.1:${await freePort()}`;
  const home = scratchHome({ OUROBOROS_METRICS_ADDRESS: metrics, SOME_API_KEY: 'planted-secret' });
  const reusedPid = { ...identify(process.pid), started: 'long ago' };
  writeFiles(home.folder, { 'host/lock/7': JSON.stringify(reusedPid) });
  const database = home.inside(() => prepareDatabase({ path: 'temporal', serverVersion: '1.31.0', stamp: '' }));
  writeFileSync(database, '');

  await Promise.all([up(home), up(home), up(home)]);

  expect(hostLog(home).filter(({ msg }) => msg === 'Host starting')).toHaveLength(1);
  const client = await home.client();
  await expectWorkerServes(home, client);
  await openWorkflow(home, client, { searchAttributes: { OuroborosRun: ['night'] } });
  await until(async () => (await client.workflow.count('OuroborosRun = "night"')).count === 1);
  const { config } = await client.workflowService.describeNamespace({ namespace: 'default' });
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(90 * 86_400);
  expect(await (await fetch(`http://${metrics}/metrics`)).text()).toContain('temporal_');
  const { stdout } = await execa('ps', ['eww', '-p', Object.values(home.state().pids).join()]);
  expect(stdout).toContain('OUROBOROS_TURN=none');
  expect(stdout).not.toContain('planted-secret');

  await until(() => existsSync(join(home.folder, 'bin/ouroboros')));
  const { pids } = home.state();
  await removeFolder(home.folder);
  await until(() => living(pids).length === 0);
});

test('a killed worker, server or host is replaced, and the open workflow is kept', async () => {
  const home = scratchHome();
  await up(home);
  const first = home.state();
  const client = await home.client();
  const handle = await openWorkflow(home, client);

  home.kill(['worker', 'server']);
  await until(() => {
    const { pids, cluster, workerReady } = home.state();
    return cluster && workerReady && pids.worker !== first.pids.worker && pids.server !== first.pids.server;
  });
  expect(home.state()).toMatchObject({ cluster: first.cluster, pids: { host: first.pids.host } });
  await expectWorkerServes(home, client);

  const orphaned = home.state().pids;
  home.kill(['host']);
  await until(() => !home.state().running);
  expect(living(orphaned)).toHaveLength(2);
  await up(home);
  expect(living(orphaned)).toEqual([]);
  const reopened = (await home.client()).workflow.getHandle(handle.workflowId);
  expect((await reopened.describe()).status.name).toBe('RUNNING');

  const { pids } = home.state();
  expect((await home.ouroboros(['down'], { env: { OUROBOROS_ROLE: 'actor' } })).exitCode).toBe(2);
  expect(living(pids)).toHaveLength(3);
  expect((await home.ouroboros(['down'])).stdout).toContain('interrupted');
  expect(living(pids)).toEqual([]);
  expect(home.state()).toMatchObject({ running: false, cluster: null });
});

test('the host keeps the machine awake for a live run, and leaves only when no workflow is open', async () => {
  const tools = scratchFolder();
  const awake = join(tools, 'awake');
  for (const name of ['systemd-inhibit', 'caffeinate']) {
    writeFileSync(join(tools, name), `#!/bin/sh\ntouch '${awake}'; cat; rm '${awake}'\n`, { mode: 0o755 });
  }
  const PATH = `${tools}:${process.env.PATH}`;
  const home = scratchHome({ PATH, OUROBOROS_KEEP_AWAKE: '1', OUROBOROS_HOST_IDLE_MS: '500' });
  // Wanted far into the future, so that it cannot leave before the workflow is open.
  const wanted = join(home.folder, 'host/wanted');
  writeFiles(home.folder, { 'host/wanted': '' });
  await execa('touch', ['-t', `${new Date().getFullYear() + 2}01010000`, wanted]);
  const host = home.ouroboros(['up', '--foreground']);
  await until(() => home.state().workerReady);
  const client = await home.client();
  const handle = await openWorkflow(home, client);
  await until(async () => (await client.workflow.count()).count === 1);

  const run = plantLiveRun(home);
  await until(() => existsSync(awake));
  rmSync(run, { recursive: true });
  await until(() => !existsSync(awake));
  rmSync(wanted);
  await sleep(1000);
  const { running, pids } = home.state();
  expect(running).toBe(true);

  await handle.terminate();
  expect(await host).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('it was idle') });
  expect(living(pids)).toEqual([]);
});

test('a server that cannot start is reported with its own words', async () => {
  const binary = standInServer('echo "Error: disk on fire" >&2; exit 1');
  const home = scratchHome({ OUROBOROS_TEMPORAL_BIN: binary });

  const { exitCode, stderr } = await home.ouroboros(['up']);

  expect(exitCode).toBe(1);
  expect(stderr).toContain('The Temporal server did not start: disk on fire');
  expect(living(home.state().pids)).toEqual([]);
});

test('a worker that keeps dying is restarted ever more slowly, and "up" says why', async () => {
  const { folder, cli } = installPackage({ id: 'broken', version: '1.0.0' });
  writeFileSync(join(folder, 'dist/worker.js'), "throw new Error('no such native module');");
  const home = scratchHome({ OUROBOROS_TEMPORAL_BIN: standInServer('echo "Server: up"; exec sleep 600') });

  const { exitCode, stderr } = await home.ouroboros(['up'], { cli });

  expect(exitCode).toBe(1);
  expect(stderr).toContain('The worker keeps ending: no such native module');
  const waits = hostLog(home).flatMap(({ restartInMs }) => restartInMs ?? []);
  expect(waits.slice(0, 3)).toEqual([0, 250, 1000]);
});
