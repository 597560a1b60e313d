import type { RunView } from '../../core/journal/view.ts';
import { hostState } from '../../worker/host/state.ts';
import type { FoundRun } from '../runs/find.ts';

/** Where the run's workflow is now: the embedded server may have come back on other ports since the launch. */
export function temporalOf({ launch }: FoundRun, { temporal }: RunView): RunView['temporal'] {
  const cluster = launch?.cluster === null ? hostState().cluster : null;
  return cluster?.embedded ? { ...temporal, address: cluster.address, uiUrl: cluster.uiUrl } : temporal;
}
