import { type Evidence, everPassed } from '../../core/loop/check-state.ts';
import { afterBaseline, baselineDue, type LoopState, withHash } from '../../core/loop/loop-state.ts';
import { upgradeEvidence } from '../../core/loop/released-evidence.ts';
import type { IterationStart, StepInput } from '../../core/steps.ts';
import { nextCall, type Run, update } from '../run/run.ts';
import { runStep } from '../run/run-step.ts';

/** Begins an iteration, with a new baseline if the checks or their environment changed. */
export async function startIteration(run: Run<LoopState>, iteration: number): Promise<IterationStart> {
  const start = await runStep(run, 'orient', { iteration }, `orient #${iteration}`);
  let loop = run.state.memory;
  const due = baselineDue(loop, start);
  if (due) {
    const request = { iteration, baseline: true, forDone: false, ...due };
    loop = afterBaseline(loop, start, await runChecks(run, request, 'baseline of the checks'), run.policy);
  }
  update(run, { memory: { ...loop, trees: withHash(loop.trees, start.productTree, iteration - 1) } });
  return start;
}

export function check(run: Run<LoopState>, iteration: number, { forDone = false } = {}): Promise<Evidence> {
  return runChecks(run, { iteration, baseline: false, resetsBest: false, forDone }, `checks #${iteration}`);
}

async function runChecks(
  run: Run<LoopState>,
  request: Omit<StepInput<'runChecks'>, 'call' | 'guarded'>,
  summary: string,
): Promise<Evidence> {
  const { proof } = run.state.memory;
  const input = { ...request, call: nextCall(run), guarded: everPassed(proof) };
  return upgradeEvidence(proof, await runStep(run, 'runChecks', input, summary), run.policy);
}
