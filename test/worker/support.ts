import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { hostQueue } from '../../activities/store/machine-id.ts';
import { CLI } from '../support/host.ts';
import { scratchFolder, until, writeFiles } from '../support/scratch.ts';

export async function up(home, options) {
  const result = await home.ouroboros(['up'], options);
  expect(result, result.stderr).toMatchObject({ exitCode: 0 });
  return result;
}

/** Opens a workflow of a type that no worker has, which therefore stays open. */
export function openWorkflow(home, client, options) {
  const taskQueue = home.inside(hostQueue);
  return client.workflow.start('noSuchFlow', { taskQueue, workflowId: crypto.randomUUID(), ...options });
}

/** Resolves when the home's present worker has taken a new workflow's task and run the bundle on it. */
export async function expectWorkerServes(home, client) {
  const handle = await openWorkflow(home, client);
  const { identity, failure } = await until(async () => {
    const { events } = await handle.fetchHistory();
    return events.find((event) => event.workflowTaskFailedEventAttributes)?.workflowTaskFailedEventAttributes;
  });
  expect(failure.message).toContain('Unknown flow "noSuchFlow"');
  expect(Number.parseInt(identity, 10)).toBe(home.state().pids.worker);
  await handle.terminate();
}

/** A copy of the built package that goes by another id and version. */
export function installPackage(build) {
  const [source, folder] = [dirname(dirname(CLI)), scratchFolder()];
  for (const name of ['dist', 'package.json']) cpSync(join(source, name), join(folder, name), { recursive: true });
  symlinkSync(join(source, 'node_modules'), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'dist/build.json'), JSON.stringify(build));
  return { folder, cli: join(folder, 'dist/ouroboros.js') };
}

/** The least that the registry counts as a live run. */
export function plantLiveRun(home) {
  const folder = join(home.folder, 'runs', 'night');
  const names = { runId: 'night', id: 'first', run: 'night', flow: 'ouroboros', workflowId: 'night' };
  const launch = { ...names, startedAt: 0, origin: folder, dir: folder, branch: null, ownerKey: null, chains: {} };
  writeFiles(folder, { 'launch.json': JSON.stringify({ version: 1, ...launch }), 'environment.json': '{}' });
  return folder;
}

export async function listen(server) {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server.address().port;
}

export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await new Promise((resolve) => server.close(resolve));
  return port;
}
