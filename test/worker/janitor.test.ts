import { randomUUID } from 'node:crypto';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { bindExecution } from '../../activities/store/launch.ts';
import { whyClosed } from '../../worker/janitor.ts';
import { homeAt } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { up } from './support.ts';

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
