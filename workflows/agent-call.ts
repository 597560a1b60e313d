import { agentLabel, type Role } from '../core/chain.ts';
import type { Block } from '../core/limits/board.ts';
import { choose } from '../core/limits/choose.ts';
import type { Call, CallReport, TurnReport } from '../core/run/call.ts';
import { afterCall } from '../core/run/state.ts';
import { formatSpan } from '../core/text.ts';
import { nextCall, type Run, update } from './run/run.ts';
import { failureOf } from './run/run-step.ts';
import { holdWhilePaused, wait } from './run/wait.ts';

interface Request extends Partial<Pick<Call, 'prefer' | 'effort'>> {
  role: Role;
  iteration: number;
}

/**
 * Gets one turn out of a role's chain. Falling back is the activity's retry policy; when the whole chain is blocked,
 * the wait is a durable timer here. `null` means that the rules must stand in, which never happens to the actor.
 */
export async function callAgent<Report extends TurnReport>(
  run: Run,
  { role, iteration, prefer = 0, effort = null }: Request,
  turn: (call: Call, summary: string) => Promise<Report>,
): Promise<Report | null> {
  for (;;) {
    if (role === 'actor') await holdWhilePaused(run);
    const { board } = run.state;
    const chain = run.policy.chains[role];
    const choice = choose({ role, chain, prefer, board, limits: run.policy.limits, now: Date.now() });
    if (choice.kind === 'stand_in') return null;
    if (choice.kind === 'wait') {
      await wait(run, choice.block.retryAt, choice.block.reason, describe(choice.block));
      continue;
    }
    run.unpublished = true;
    try {
      const call = { iteration, call: nextCall(run), board, prefer, effort };
      const report = await turn(call, `${role} #${iteration} on ${choice.agent.harness}`);
      update(run, afterCall(run.state, report, run.policy));
      return report;
    } catch (error) {
      const exhausted = failureOf(error, 'ChainExhausted');
      if (!exhausted) throw error;
      update(run, afterCall(run.state, exhausted.details?.[0] as CallReport, run.policy));
    }
  }
}

function describe({ harness, model, reason, until, retryAt }: Block): string {
  const agent = agentLabel({ harness, model, effort: null });
  if (until === null) return `${agent}: ${reason}; trying again in ${formatSpan(retryAt - Date.now())}`;
  // A workflow cannot know the reader's time zone.
  return `${agent} resets ${new Date(until).toISOString().slice(11, 16)} UTC, in ${formatSpan(until - Date.now())}`;
}
