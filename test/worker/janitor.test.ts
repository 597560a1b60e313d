import { randomUUID } from 'node:crypto';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { bindExecution } from '../../activities/store/launch.ts';
import { whyClosed } from '../../worker/janitor.ts';
import { homeAt } from '../support/host.ts';
import { night } from '../support/night.ts';
import { scratchFolder } from '../support/scratch.ts';
import { openWorkflow, up } from './support.ts';

test('a launch with no workflow is lost a minute after its journal line, or once its workflow has run', async () => {
  const shared = homeAt(inject('sharedHome'));
  await up(shared);
  const client = await shared.client();
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  // Its worktree took ten minutes to make.
  const launch = { runId: 'slow', id: 'launch', workflowId: randomUUID(), startedAt: Date.now() - 600_000 };

  expect(await whyClosed(client, launch, { launchedAt: Date.now() })).toBeNull();
  expect(await whyClosed(client, launch, { launchedAt: Date.now() - 61_000 })).toBe('lost');
  bindExecution(launch, randomUUID());
  expect(await whyClosed(client, launch, { launchedAt: Date.now() })).toBe('lost');
});

test('a workflow whose tasks keep failing is under "Needs you" for as long as they do, and can be stopped', async () => {
  const run = night({ script: { actor: ({ gate }) => gate('never') }, config: { critic: 'rules', scribe: 'rules' } });
  await run.ouroboros('run');
  await run.reached('never');
  const client = await run.home.client();
  const { workflowId, id } = run.launch();
  const same = { workflowId, memo: { launch: id }, workflowIdConflictPolicy: 'TERMINATE_EXISTING' };
  const replace = (options) => openWorkflow(run.home, client, { ...same, workflowTaskTimeout: '1s', ...options });

  await replace();
  await run.when(({ fault }) => fault?.count >= 2);
  const told = /"workflow" has failed \d+ times.*overloaded.*ouroboros stop run --now.*worker\.log/;
  expect((await run.status()).needs).toMatchObject([{ kind: 'fault', text: expect.stringMatching(told) }]);

  await replace({ taskQueue: 'one whose first task is still to be taken' });
  await run.when(({ fault }) => !fault);

  await replace();
  await run.ouroboros('stop', '--now');
  expect(await run.stopped()).toMatchObject({ stopReason: 'user' });
  await client.workflow.getHandle(workflowId).terminate();
});
