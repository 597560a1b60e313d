import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runPath } from '../../../activities/store/launch.ts';
import { ProcessLock } from '../../../activities/store/lock.ts';
import { identify } from '../../../activities/store/process-identity.ts';
import { exclusively } from '../../../activities/workspace/locks.ts';
import { scratchFolder } from '../../support/scratch.ts';

test('steps wait for another process that has the run, until it dies, and then go one at a time', async () => {
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const other = spawn('sleep', ['600']);
  onTestFinished(() => void other.kill());
  new ProcessLock(runPath('night', 'step-lock')).take(identify(other.pid));

  const seen = [];
  const steps = ['first', 'second'].map((name) =>
    exclusively('night', async () => {
      seen.push(`${name} begins`);
      await sleep(20);
      seen.push(`${name} ends`);
    }),
  );
  await sleep(200);
  expect(seen).toEqual([]);
  other.kill();
  await Promise.all(steps);

  expect(seen).toEqual(['first begins', 'first ends', 'second begins', 'second ends']);
});
