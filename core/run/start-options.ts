// How a launch's workflow is started, whether by a client or by a backlog's workflow.

import { snapshotOf } from '../journal/snapshot.ts';
import type { RunView } from '../journal/view.ts';
import type { RunInput } from './state.ts';

interface StartOptions {
  workflowId: string;
  taskQueue: string;
  args: [RunInput];
  workflowTaskTimeout: number;
  memo: Record<string, unknown>;
  staticSummary: string;
}

/** The memo has all that another machine needs to show the run and to send it a message. */
export function startOptionsOf(input: RunInput, view: RunView, ownerKey: string | null): StartOptions {
  return {
    workflowId: view.temporal.workflowId,
    taskQueue: input.placement.queue,
    args: [input],
    // A task that a killed worker held is rescheduled after this long. A replay must fit in it on a busy machine too,
    // since a late one is discarded and restarted.
    workflowTaskTimeout: 15_000,
    memo: { launch: input.ref.launch, snapshot: snapshotOf(view), ...(ownerKey && { ownerKey }) },
    staticSummary: `${view.flow}: ${view.run}`,
  };
}

/** The search attributes, which are all keywords. */
export function searchValuesOf({ run, repository, flow, owner, host }: RunView): { name: string; value: string }[] {
  const values = { Run: run, Repository: repository, Flow: flow, Owner: owner, Host: host, State: 'running' };
  return Object.entries(values).flatMap(([name, value]) => (value === '' ? [] : { name: `Ouroboros${name}`, value }));
}
