import { hasEnvironment } from '../../activities/store/environment.ts';
import { lostCause } from '../../activities/store/halt.ts';
import type { Launch } from '../../activities/store/launch.ts';
import type { Outage } from '../../core/journal/view.ts';
import { databaseLoss } from '../server/database.ts';
import { hostRecord, hostState } from './state.ts';

/** Whether this machine is moving a run along, and what is in the way if it knows. */
export interface RunService {
  served: boolean;
  outage?: Outage;
}

/** Every view of a local run, and its alerts, have this from here. It starts and changes nothing. */
export function serviceOf(launch: Launch): RunService {
  const marked = lostCause(launch);
  if (marked) return { served: false, outage: { kind: 'lost', cause: marked } };
  const { serving, fault, pids } = hostState();
  if (!hasEnvironment(launch.runId)) return { served: serving };
  // A host that is up finds this out by itself, and a server that runs keeps a deleted database open.
  const loss = launch.cluster === null && !serving && !pids.server && hostRecord() ? databaseLoss() : null;
  if (loss) return { served: false, outage: { kind: 'lost', cause: loss } };
  return fault ? { served: false, outage: { kind: 'host', cause: fault } } : { served: serving };
}
