import { defineSearchAttributeKey } from '@temporalio/common';
import {
  condition,
  setCurrentDetails,
  sleep,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { statusOf } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { StopReason } from '../../core/run/stop.ts';
import type { Run } from './run.ts';
import { runStep } from './run-step.ts';

const STATE = defineSearchAttributeKey('OuroborosState', 'KEYWORD');
const VERDICT = defineSearchAttributeKey('OuroborosVerdict', 'KEYWORD');
const HOST = defineSearchAttributeKey('OuroborosHost', 'KEYWORD');

/** Updates the memo in the background, so that no step waits for it and a burst is published once. */
export async function publishForever(run: Run): Promise<never> {
  for (;;) {
    await condition(() => run.unpublished);
    await sleep('2 seconds', { summary: 'gathering news for the snapshot' });
    run.unpublished = false;
    publishSnapshot(await runStep(run, 'publish', {}, 'publish the snapshot'));
  }
}

/** Puts a snapshot where other machines and Temporal's UI can see it with no worker. */
export function publishSnapshot(snapshot: RunView): void {
  const status = statusOf(snapshot, true);
  const verdict = snapshot.iterations.findLast(({ ruled }) => ruled?.verdict)?.ruled?.verdict ?? null;
  const met = snapshot.criteria.filter((criterion) => criterion.met).length;
  upsertMemo({ snapshot });
  setCurrentDetails(
    [
      `**${status}**${snapshot.stage ? `, at the ${snapshot.stage.name} stage` : ''}, iteration ${snapshot.iterations.at(-1)?.n ?? 0}`,
      verdict && `Last verdict: ${verdict}`,
      snapshot.criteria.length > 0 && `Criteria met: ${met} of ${snapshot.criteria.length}`,
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
  setSearchAttribute(STATE, status);
  if (verdict) setSearchAttribute(VERDICT, verdict);
  if (snapshot.host) setSearchAttribute(HOST, snapshot.host);
}

/** For a run that ends with no host to write its last snapshot. */
export function publishStopped(stopReason: StopReason): void {
  upsertMemo({ stopReason });
  setSearchAttribute(STATE, 'stopped');
}

function setSearchAttribute(key: typeof STATE, value: string): void {
  // Where the cluster has not registered them a launch sets none, and setting one would block the workflow.
  const known = workflowInfo().typedSearchAttributes;
  if (known.get(STATE) !== undefined && known.get(key) !== value) upsertSearchAttributes([{ key, value }]);
}
