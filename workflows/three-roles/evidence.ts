import { type Evidence, passing } from '../../core/loop/check-state.ts';
import { afterBaseline, baselineDue, type LoopState, withHash } from '../../core/loop/loop-state.ts';
import type { IterationStart } from '../../core/steps.ts';
import { nextCall, type Run, update } from '../run/run.ts';
import { runStep } from '../run/run-step.ts';

/** Begins an iteration, with a new baseline if the checks or their environment changed. */
export async function startIteration(run: Run<LoopState>, iteration: number): Promise<IterationStart> {
  const start = await runStep(run, 'orient', { iteration }, `orient #${iteration}`);
  let loop = run.state.memory;
  const due = baselineDue(loop, start, run.policy);
  if (due) {
    const request = { iteration, call: nextCall(run), baseline: true, guarded: [], ...due };
    const evidence = await runStep(run, 'runChecks', request, 'baseline of the checks');
    loop = afterBaseline(loop, start, evidence, run.policy);
  }
  update(run, { memory: { ...loop, trees: withHash(loop.trees, start.productTree, iteration - 1) } });
  return start;
}

export function check(run: Run<LoopState>, iteration: number): Promise<Evidence> {
  const guarded = passing(run.state.memory.proof);
  const request = { iteration, call: nextCall(run), baseline: false, guarded, measurements: 1 };
  return runStep(run, 'runChecks', request, `checks #${iteration}`);
}
