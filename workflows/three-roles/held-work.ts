import { checkStateSchema } from '../../core/loop/check-state.ts';
import type { LoopState } from '../../core/loop/loop-state.ts';
import { type Run, update } from '../run/run.ts';
import { runStep } from '../run/run-step.ts';
import { check, upgraded } from './evidence.ts';
import { judge } from './roles.ts';

/** Work that a stop left unreviewed is judged before anything is built on it. */
export async function reviewHeldWork(run: Run<LoopState>): Promise<void> {
  const held = await runStep(run, 'findHeldWork', {}, 'look for held work');
  if (!held) return;
  const { iteration, criteria, pending, change } = held;
  update(run, { memory: { ...run.state.memory, proof: checkStateSchema.parse(held.proof) } });
  const evidence = held.checksKey ? upgraded(run, await check(run, iteration)) : null;
  await judge(run, iteration, { criteria, pending, change, evidence });
  await runStep(run, 'record', { iteration }, `record the review of #${iteration}`);
}
