import { expect, test } from 'vitest';
import { closeLaunch } from '../../../activities/launch/close.ts';
import { hasEnvironment, saveEnvironment } from '../../../activities/store/environment.ts';
import { isHalted } from '../../../activities/store/halt.ts';
import { viewOf } from '../../../activities/store/journal.ts';
import { writeLaunch } from '../../../activities/store/launch.ts';
import { exclusively } from '../../../activities/workspace/locks.ts';
import { until } from '../../support/scratch.ts';
import { madeUpRun } from '../../support/watching.ts';

test('a close that waited while the run was launched again leaves the new launch going', async () => {
  const { launch } = madeUpRun({ ending: 'acting' });
  const earlier = { ...launch, id: 'earlier' };
  writeLaunch(earlier);

  const [closed] = await exclusively(launch.runId, async () => {
    const closing = closeLaunch(earlier, { reason: 'user' });
    await until(() => isHalted(earlier));
    writeLaunch(launch);
    saveEnvironment(launch.runId, {});
    return [closing];
  });
  await closed;

  expect([viewOf(launch).stopped, isHalted(launch), hasEnvironment(launch.runId)]).toEqual([null, false, true]);
});

test('a second close leaves the environment of a launch that is not in the journal yet', async () => {
  const { launch } = madeUpRun({ ending: 'stopped' });
  writeLaunch({ ...launch, id: 'later' });
  saveEnvironment(launch.runId, {});

  await closeLaunch(launch, { reason: 'user' });

  expect(hasEnvironment(launch.runId)).toBe(true);
});
