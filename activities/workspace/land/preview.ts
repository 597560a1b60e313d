import { treeOf } from '../git/trees.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import { conflictRefusal } from './conflicts.ts';
import { chooseBase, prepareJob } from './land.ts';
import { planSteps, wholeLanding } from './plan.ts';
import type { RunSource } from './source.ts';

/** What `land` would put on the base, before any hook. */
export interface Preview {
  onto: string;
  /** From the base's commit to the landing's tree. */
  span: Span;
  /** The kept iterations that the base lacks, and those that are left out as held. */
  kept: number[];
  held: number[];
  /** Why `land` would refuse, and the way on. The span then lacks the changes that conflict. */
  conflict: string | null;
}

/** It moves no ref and takes no lock, but writes objects: give it a scratch folder for them. */
export async function previewLanding(source: RunSource): Promise<Preview> {
  const base = await chooseBase(source);
  const { job, keys } = await prepareJob(source, base, { run: source });
  const whole = await wholeLanding(job);
  const { steps, stuck } = whole ? { steps: [], stuck: [] } : await planSteps(job);
  const to = whole ?? steps.at(-1)?.tree ?? (await treeOf(source.root, job.destination.start));
  const adds = new Set(keys.adds);
  for (const { unit } of stuck) adds.delete(unit?.key ?? '');
  return {
    onto: base.name,
    span: { from: base.commit, to },
    kept: job.units.flatMap(({ key, iterations }) => (adds.has(key) ? iterations : [])),
    held: job.leftOut.flatMap(({ state, iterations }) => (state === 'held' ? iterations : [])),
    conflict: stuck.length > 0 ? conflictRefusal(job, stuck).message : null,
  };
}
