import { closeLaunch } from '../../activities/launch/close.ts';
import { markLost } from '../../activities/store/halt.ts';
import { readView } from '../../activities/store/journal.ts';
import { liveRuns } from '../../activities/store/runs.ts';
import { needLine } from '../../core/alerts/conditions.ts';
import { UsageError } from '../../core/errors.ts';
import { lostNeed } from '../../core/journal/facts/outage.ts';
import type { RunView } from '../../core/journal/view.ts';
import { serviceOf } from '../../worker/host/run-service.ts';
import { hostState } from '../../worker/host/state.ts';
import { warn } from '../terminal/output.ts';

/** Closes the launches that cannot go on, as a worker would if one were up, so that their runs can be continued. */
export async function closeLostRuns(): Promise<void> {
  if (hostState().hidden) return;
  for (const launch of liveRuns()) {
    const { outage } = serviceOf(launch);
    if (outage?.kind !== 'lost' || !readView(launch.runId)) continue;
    markLost(launch, outage.cause);
    await closeLaunch(launch, { reason: 'lost' });
    warn(`The run "${launch.run}" ended early. ${outage.cause} Its work is kept.`);
  }
}

/** Refuses to steer a launch that cannot go on, in the words that `status` has for it. */
export function refuseLost(view: RunView): void {
  if (view.outage?.kind === 'lost' || view.stopped?.reason === 'lost') throw new UsageError(needLine(lostNeed(view)));
}
