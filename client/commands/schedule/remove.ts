import { readLaunch } from '../../../activities/store/launch.ts';
import { isLive } from '../../../activities/store/runs.ts';
import { removeSchedule, withScheduleLock } from '../../../activities/store/schedule.ts';
import { messageOf } from '../../../core/errors.ts';
import { commandLine } from '../../../core/shell.ts';
import { hostState } from '../../../worker/host/state.ts';
import { deleteTemporalSchedule } from '../../../worker/schedules/temporal-schedule.ts';
import { findSchedule } from '../../runs/schedules.ts';
import { say, warn } from '../../terminal/output.ts';
import { withClient } from './client.ts';

/** It starts no host. Without the copy on disk nothing is launched, and the host deletes a Schedule that is left. */
export async function remove(name: string): Promise<void> {
  const { id, run } = findSchedule(name);
  await withScheduleLock(id, () => removeSchedule(id));
  say(`Removed the schedule "${run}", with its stored environment. The run's branch and worktree stay.`);
  const launch = readLaunch(id);
  if (launch && isLive(launch))
    say(`The run is live, with a copy of that environment, until it stops: ${commandLine('ouroboros', 'stop', run)}`);

  const { cluster } = hostState();
  if (!cluster) return;
  await withClient(cluster, (client) => deleteTemporalSchedule(client, id)).catch((error) =>
    warn(`Temporal still lists it, but it starts nothing. ${messageOf(error)}`),
  );
}
