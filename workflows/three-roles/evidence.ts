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
    const evidence = upgraded(run, await runChecks(run, request, 'baseline of the checks'));
    loop = afterBaseline(loop, start, evidence, run.policy);
  }
  update(run, { memory: { ...loop, trees: withHash(loop.trees, start.productTree, iteration - 1) } });
  return start;
}

/** Pass the result through `upgraded`. */
export function check(run: Run<LoopState>, iteration: number, { forDone = false } = {}): Promise<Evidence> {
  return runChecks(run, { iteration, baseline: false, resetsBest: false, forDone }, `checks #${iteration}`);
}

/** Reads evidence that 0.1.0 may have written. It is apart from `check`, where it would add an `await` to that history. */
export function upgraded(run: Run<LoopState>, evidence: Evidence): Evidence {
  return upgradeEvidence(run.state.memory.proof, evidence, run.policy);
}

function runChecks(
  run: Run<LoopState>,
  request: Omit<StepInput<'runChecks'>, 'call' | 'guarded'>,
  summary: string,
): Promise<Evidence> {
  const input = { ...request, call: nextCall(run), guarded: everPassed(run.state.memory.proof) };
  return runStep(run, 'runChecks', input, summary);
}
