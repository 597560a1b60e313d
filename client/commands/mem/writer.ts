import { liveRuns } from '../../../activities/store/runs.ts';
import { UsageError } from '../../../core/errors.ts';
import { commandLine } from '../../../core/shell.ts';
import { localRun } from '../../runs/find.ts';
import { memoryRoot } from './checkout.ts';

/** The memory's root, if the user may write now. During a turn the loop would attribute the edit to an agent. */
export async function writableRoot(): Promise<string> {
  const root = memoryRoot();
  for (const launch of liveRuns().filter(({ dir, branch }) => dir === root && branch !== null)) {
    if ((await localRun(launch).read()).status !== 'running') continue;
    throw new UsageError(
      `The run "${launch.run}" is at work here, and would undo this. Run "${commandLine('ouroboros', 'pause', launch.run)}" and wait until it has paused, or tell it with "ouroboros steer".`,
    );
  }
  return root;
}
