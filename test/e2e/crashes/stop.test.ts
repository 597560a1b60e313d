import { expect, test } from 'vitest';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { hostProcesses, killAll } from '../../support/outage.ts';
import { committedBy, finished, HALF_WAY, launchTo, livingAgents } from './support.ts';

test.for(['up', 'down'])(
  'a cancel, a terminate and stop --now each end the agent and hold its work, with the worker %s',
  async (worker) => {
    const where = worker === 'down' ? { home: scratchHome() } : {};
    const runs = [0, 1, 2].map(() => night({ ...where, script: HALF_WAY }));
    const [cancelled, terminated, stopped] = runs;
    await Promise.all(runs.map((run) => launchTo('half', run)));
    const client = await stopped.home.client();

    // The host too, or it would have another worker up at once.
    if (worker === 'down') await killAll(hostProcesses(stopped.home, ['host', 'worker']));
    await client.workflow.getHandle(cancelled.launch().workflowId).cancel();
    await client.workflow.getHandle(terminated.launch().workflowId).terminate();
    await stopped.ouroboros('stop', '--now');
    expect(livingAgents(stopped)).toEqual([]);

    for (const run of runs) {
      expect(await finished(run, 1)).toMatchObject({ stopReason: 'user', iterations: [{ n: 1, outcome: 'held' }] });
      expect(run.view().iterations[0].record).toMatchObject({ id: 'r-0002', by: 'rules' });
      expect(committedBy(run, 'work')).toEqual(['half.txt']);
      expect(run.git('status', '--porcelain')).toBe('');
    }
  },
);
