import { setTimeout as sleep } from 'node:timers/promises';
import { aborted } from 'node:util';
import { deltaBetween } from '../../core/delta.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import type { RunView } from '../../core/journal/view.ts';
import { GATHER_MS, headlineOf, type Publication } from '../../core/run/memo.ts';
import type { StepInput } from '../../core/steps.ts';
import { digest } from '../store/digest.ts';
import { hasEnvironment } from '../store/environment.ts';
import { forgetJournal, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import type { Step } from './activity.ts';

interface Published {
  digest: string;
  snapshot: RunView;
}

const POLL_MS = 250;
const RUNS_REMEMBERED = 200;

/**
 * For each run, the oldest first: the snapshot that its workflow had, and the one sent since, which is lost if the workflow
 * has continued as new. A worker that has just started has none, and sends a whole one.
 */
const published = new Map<string, Published[]>();

/** If the workflow has a snapshot, this returns only once that is out of date. */
export const publish: Step<'publish'> = async (launch, { known }, signal) => {
  if (!known) return publicationOf(launch, snapshotOf(viewOf(launch)), known);
  try {
    await untilChanged(launch, known, signal);
    await sleep(GATHER_MS, null, { signal });
    const view = viewOf(launch);
    if (view.launch === launch.id && !view.stopped) return publicationOf(launch, snapshotOf(view), known);
    // `closeLaunch` publishes the last one. This step learns of its workflow's end only at its next heartbeat.
    await aborted(signal, launch);
    throw signal.reason;
  } finally {
    if (!hasEnvironment(launch.runId)) forgetJournal(launch.runId);
  }
};

/** The step that closes a launch, and publishes its last snapshot. */
export function closing(
  close: (launch: Launch, input: StepInput<'closeLaunch'>) => Promise<RunView>,
): Step<'closeLaunch'> {
  return async (launch, input) => publicationOf(launch, await close(launch, input), input.known);
}

async function untilChanged(launch: Launch, known: string, signal: AbortSignal): Promise<void> {
  for (let view = viewOf(launch); digestOf(snapshotOf(view)) === known; view = viewOf(launch)) {
    while (viewOf(launch) === view) await sleep(POLL_MS, null, { signal });
  }
}

function publicationOf({ runId, cluster }: Launch, snapshot: RunView, known: string | null | undefined): Publication {
  // In a pool that is being upgraded, a worker of 0.1.0 may run the workflow.
  if (known === undefined) {
    published.delete(runId);
    return snapshot;
  }
  if (cluster === null) return { headline: headlineOf(snapshot) };
  const last = published.get(runId)?.find(({ digest }) => digest === known);
  const next = { digest: digestOf(snapshot), snapshot };
  published.delete(runId);
  published.set(runId, last ? [last, next] : [next]);
  for (const oldest of [...published.keys()].slice(0, -RUNS_REMEMBERED)) published.delete(oldest);
  return last ? { digest: next.digest, delta: deltaBetween(last.snapshot, snapshot) } : next;
}

function digestOf(snapshot: RunView): string {
  return digest(JSON.stringify(snapshot), 12);
}
