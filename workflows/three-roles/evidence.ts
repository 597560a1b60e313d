import { afterBaseline, baselineDue, type LoopMemory, sighted } from '../../core/loop/memory.ts';
import { type Evidence, passing } from '../../core/loop/proof.ts';
import type { Bearings } from '../../core/steps.ts';
import { perform } from '../run/perform.ts';
import { nextCall, type Run, update } from '../run/run.ts';

/** Begins an iteration, with a new baseline if the checks, or the ground under them, have changed. */
export async function takeBearings(run: Run<LoopMemory>, iteration: number): Promise<Bearings> {
  const bearings = await perform(run, 'orient', { iteration }, `orient #${iteration}`);
  let { memory } = run.state;
  const due = baselineDue(memory, bearings, run.policy);
  if (due) {
    const request = { iteration, call: nextCall(run), baseline: true, guarded: [], ...due };
    const evidence = await perform(run, 'runChecks', request, 'baseline of the checks');
    memory = afterBaseline(memory, bearings, evidence, run.policy);
  }
  update(run, { memory: { ...memory, trees: sighted(memory.trees, bearings.productTree, iteration - 1) } });
  return bearings;
}

export function check(run: Run<LoopMemory>, iteration: number): Promise<Evidence> {
  const guarded = passing(run.state.memory.proof);
  const request = { iteration, call: nextCall(run), baseline: false, guarded, measurements: 1 };
  return perform(run, 'runChecks', request, `checks #${iteration}`);
}
