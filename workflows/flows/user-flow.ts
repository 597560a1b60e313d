import * as z from 'zod';
import { paceSchema, pauseAt } from '../../core/flows/pace.ts';
import type { RunInput } from '../../core/run/state.ts';
import type { StopReason } from '../../core/run/stop.ts';
import { callAgent } from '../agent-call.ts';
import { interruptibleSleep } from '../run/interruptible-sleep.ts';
import { nextCall, type Run, update } from '../run/run.ts';
import { finishIteration, runLoop } from '../run/run-loop.ts';
import { runStep } from '../run/run-step.ts';
import { rest } from '../run/wait.ts';
import { openLoop } from './one-agent.ts';

const stateSchema = paceSchema.extend({
  /** The kind of call that the round waits for. The host has the call itself. */
  due: z.enum(['ask', 'sh']).nullable().default(null),
});
type FlowState = z.infer<typeof stateSchema>;

/** The cause may have been an overloaded machine, and entering a round again repeats no call. */
const REENTER_STUCK_MS = 5 * 60_000;

/** The workflow of every flow that a user has written. */
export function userFlow(input: RunInput<FlowState>): Promise<StopReason> {
  return runLoop(input, { stateSchema, open: openLoop, iterate });
}

/**
 * Performs at most one call, and enters the round again. `runLoop` comes back until the round has finished, so between
 * any two calls it looks at the stops, pauses, and continues as new.
 */
async function iterate(run: Run<FlowState>, iteration: number): Promise<void> {
  await performCall(run, iteration);
  const { news } = run;
  const entered = await runStep(run, 'enterRound', { iteration }, `enter round #${iteration}`);
  const { memory } = run.state;
  run.unpublished = true;
  update(run, { memory: { ...memory, due: entered.next === 'ask' || entered.next === 'sh' ? entered.next : null } });
  if (entered.next === 'stuck')
    return interruptibleSleep(run, Date.now() + REENTER_STUCK_MS, 'the round is stuck', () => run.news !== news);
  if (entered.next !== 'round' && entered.next !== 'done') return;
  // The end of the loop would end the job. `runLoop` waits for it, and the round then says `done` again.
  if (entered.next === 'done' && run.state.awaitsJob) return;

  const fruitless = entered.fruitless ? memory.fruitless + 1 : 0;
  update(run, { memory: { ...run.state.memory, fruitless }, ended: entered.next === 'done' ? 'done' : null });
  finishIteration(run, iteration);
  const pause = pauseAt(run.state.memory, run.policy.limits.backoff);
  await rest(run, pause.ms, pause.reason);
}

async function performCall(run: Run<FlowState>, iteration: number): Promise<void> {
  const { due } = run.state.memory;
  if (due === 'sh') await runStep(run, 'flowShell', { iteration, call: nextCall(run) }, `sh #${iteration}`);
  if (due === 'ask')
    await callAgent(run, { role: 'actor', iteration }, (call) => runStep(run, 'flowAsk', call, `ask #${iteration}`));
}
