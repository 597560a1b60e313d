import { deltaBetween } from '../../core/delta.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import { headlineOf, type Publication } from '../../core/run/memo.ts';
import type { StepInput } from '../../core/steps.ts';
import { digest } from '../store/digest.ts';
import { viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import type { Step } from './activity.ts';

const RUNS_REMEMBERED = 200;

/** Each run's last snapshot, the oldest first. A worker that has just started has none, and sends a whole one. */
const published = new Map<string, { digest: string; snapshot: RunView }>();

export function publish(launch: Launch, { known }: StepInput<'publish'>): Publication {
  return publicationOf(launch, snapshotOf(viewOf(launch)), known);
}

/** The step that closes a launch, and publishes its last snapshot. */
export function closing(
  close: (launch: Launch, input: StepInput<'closeLaunch'>) => Promise<RunView>,
): Step<'closeLaunch'> {
  return async (launch, input) => publicationOf(launch, await close(launch, input), input.known);
}

function publicationOf({ runId, cluster }: Launch, snapshot: RunView, known: string | null | undefined): Publication {
  // In a pool that is being upgraded, a worker of 0.1.0 may run the workflow.
  if (known === undefined) {
    published.delete(runId);
    return snapshot;
  }
  if (cluster === null) return { headline: headlineOf(snapshot) };
  const [last, next] = [published.get(runId), { digest: digest(JSON.stringify(snapshot), 12), snapshot }];
  published.delete(runId);
  published.set(runId, next);
  for (const oldest of [...published.keys()].slice(0, -RUNS_REMEMBERED)) published.delete(oldest);
  return last?.digest === known ? { digest: next.digest, delta: deltaBetween(last.snapshot, snapshot) } : next;
}
