import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { hostQueue } from '../../activities/disk/machine.ts';
import { until, writeFiles } from '../support/scratch.ts';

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
  expect(failure.message).toContain('no such function is exported');
  expect(Number.parseInt(identity, 10)).toBe(home.state().pids.worker);
  await handle.terminate();
}

/** The least that the registry counts as a live run. */
export function plantLiveRun(home) {
  const folder = join(home.folder, 'runs', 'night');
  writeFiles(folder, { 'launch.json': '{"version":1,"runId":"night","startedAt":0}', 'environment.json': '{}' });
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
