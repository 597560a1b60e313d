import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { killAll, TERM_GRACE_MS } from '../../../activities/process/process-tree.ts';
import { identify, isRunning } from '../../../activities/store/process-identity.ts';

test('a first scan that outlasts the grace takes none of it from the process', async () => {
  const child = spawn('sh', ['-c', 'trap "sleep 0.1; exit 7" TERM; echo ready; while :; do sleep 0.05; done']);
  const exited = once(child, 'exit');
  await once(child.stdout, 'data');
  const members = [identify(child.pid)];
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => {
    clock.mockRestore();
    child.kill('SIGKILL');
  });

  await killAll(() => {
    clock.mockReturnValue(TERM_GRACE_MS + 1);
    return members.filter(isRunning);
  });
  expect(await exited).toEqual([7, null]);
});
