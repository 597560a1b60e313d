import { defineSearchAttributeKey } from '@temporalio/common';
import {
  condition,
  setCurrentDetails,
  sleep,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { withDelta } from '../../core/delta.ts';
import type { RunView } from '../../core/journal/view.ts';
import type { Ruling } from '../../core/loop/ruling.ts';
import {
  compacted,
  deltaKey,
  deltaKeysOf,
  GATHER_MS,
  type Headline,
  headlineOf,
  type Publication,
} from '../../core/run/memo.ts';
import type { StopReason } from '../../core/run/stop.ts';
import type { OpeningRun, Run } from './run.ts';
import { runStep } from './run-step.ts';

const STATE = defineSearchAttributeKey('OuroborosState', 'KEYWORD');
const VERDICT = defineSearchAttributeKey('OuroborosVerdict', 'KEYWORD');
const HOST = defineSearchAttributeKey('OuroborosHost', 'KEYWORD');

/** Continue-as-new compacts the memo. This bounds it in an iteration that lasts, as through a night of waits. */
const MAX_DELTAS = 30;
/** An iteration can probe a lost network for days, and cannot continue as new. Past this, only the workflow's own news is published. */
const MAX_EVENTS_FOR_EACH_CHANGE = 2000;

/** Updates the memo and the headline in the background, so that no step waits for it and a burst is published once. */
export async function publishForever(run: Run): Promise<never> {
  // A step changes the snapshot at times that the workflow cannot know, so a host that gave a digest waits for the next change.
  for (let hostWaits = false; ; ) {
    if (!hostWaits) {
      // A headline that says "running" stays true as the work goes on.
      await condition(() => run.unpublished || (run.progressed && run.headline?.status !== 'running'));
      await sleep(GATHER_MS, { summary: 'gathering news to publish' });
    }
    Object.assign(run, { unpublished: false, progressed: false });
    const publication = await runStep(run, 'publish', { known: knownDigest() }, 'publish the status');
    applyPublication(run, publication);
    hostWaits = 'digest' in publication && workflowInfo().historyLength < MAX_EVENTS_FOR_EACH_CHANGE;
  }
}

/** Of the snapshot that the memo has, so that the host need send only what has changed. */
export function knownDigest(): string | null {
  const digest = workflowInfo().memo?.digest;
  return typeof digest === 'string' ? digest : null;
}

/** Puts the run's state where other machines and Temporal's UI can see it with no worker. */
export function applyPublication(run: OpeningRun, publication: Publication): void {
  if ('headline' in publication) {
    run.headline = publication.headline;
    // The launch's first snapshot would be copied into each execution.
    if (workflowInfo().memo?.snapshot) upsertMemo({ snapshot: null });
  } else writeMemo(publication);
  show(run.headline ?? headlineOf(latestSnapshot()));
}

/** Where only the headline is published, a ruling is news only if it changes that. */
export function publishRuling(run: Run, { verdict, met }: Ruling): void {
  if (run.headline && (run.headline.verdict !== verdict || run.headline.met !== met.length)) run.unpublished = true;
}

/** For a run that ends with no host to write its last snapshot. */
export function publishStopped(stopReason: StopReason): void {
  upsertMemo({ stopReason });
  setSearchAttribute(STATE, 'stopped');
}

function writeMemo(publication: Exclude<Publication, { headline: Headline }>): void {
  const keys = deltaKeysOf(workflowInfo().memo ?? {});
  const cleared = Object.fromEntries(['digest', ...keys].map((key) => [key, null]));
  if (!('delta' in publication)) {
    upsertMemo({ ...cleared, ...('digest' in publication ? publication : { snapshot: publication }) });
    return;
  }
  const { digest, delta } = publication;
  const snapshot = withDelta(latestSnapshot(), delta) as RunView;
  // The last one is whole, since 0.1.0 reads no delta.
  if (snapshot.stopped || keys.length >= MAX_DELTAS) upsertMemo({ ...cleared, digest, snapshot });
  else upsertMemo({ digest, [deltaKey(keys.length + 1)]: delta });
}

function latestSnapshot(): RunView {
  return compacted(workflowInfo().memo ?? {}).snapshot as RunView;
}

function show({ status, verdict, met, criteria, host }: Headline): void {
  const lines = [`**${status}**`, verdict && `Last verdict: ${verdict}`];
  setCurrentDetails([...lines, criteria > 0 && `Criteria met: ${met} of ${criteria}`].filter(Boolean).join('\n\n'));
  setSearchAttribute(STATE, status);
  if (verdict) setSearchAttribute(VERDICT, verdict);
  if (host) setSearchAttribute(HOST, host);
}

function setSearchAttribute(key: typeof STATE, value: string): void {
  // Where the cluster has not registered them a launch sets none, and setting one would block the workflow.
  const known = workflowInfo().typedSearchAttributes;
  if (known.get(STATE) !== undefined && known.get(key) !== value) upsertSearchAttributes([{ key, value }]);
}
