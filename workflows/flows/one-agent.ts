import { workflowInfo } from '@temporalio/workflow';
import { type Pace, paceAfter, paceSchema, pauseAt } from '../../core/flows/pace.ts';
import { flowNamed } from '../../core/flows/registry.ts';
import type { RunInput } from '../../core/run/state.ts';
import { isSpent, type StopReason } from '../../core/run/stop.ts';
import { callAgent } from '../agent-call.ts';
import { type Run, update } from '../run/run.ts';
import { finishIteration, runLoop } from '../run/run-loop.ts';
import { runStep } from '../run/run-step.ts';
import { rest } from '../run/wait.ts';

/** The workflow of every flow in `core/flows/all.ts`. As the default export, it serves each under the flow's own name. */
export function oneAgent(input: RunInput<Pace>): Promise<StopReason> {
  // Any other type fails its task, as it would with no default, and so waits for a worker that knows it.
  flowNamed(workflowInfo().workflowType);
  return runLoop(input, { stateSchema: paceSchema, open: openLoop, iterate });
}

/** The budget is shared with the loop's earlier launches. */
export async function openLoop<State extends Pace>(run: Run<State>): Promise<void> {
  const { outputTokens, rest } = await runStep(run, 'openLoop', {}, 'take up the loop');
  const budgetSpent = isSpent(outputTokens, run.policy.stops);
  update(run, { outputTokens, budgetSpent, memory: { ...run.state.memory, rest } });
}

async function iterate(run: Run<Pace>, iteration: number): Promise<void> {
  const report = await callAgent(run, { role: 'actor', iteration }, (call, summary) =>
    runStep(run, 'round', call, summary),
  );
  if (report) update(run, { memory: paceAfter(run.state.memory, report) });
  finishIteration(run, iteration);
  const pause = pauseAt(run.state.memory, run.policy.limits.backoff);
  await rest(run, pause.ms, pause.reason);
}
