import { patched } from '@temporalio/workflow';
import { agentLabel, type Role } from '../core/chain.ts';
import type { Block } from '../core/limits/board.ts';
import { chooseAsReleased } from '../core/limits/released-0.1.0.ts';
import type { Call, Exhausted, TurnReport } from '../core/run/call.ts';
import { afterCall } from '../core/run/state.ts';
import { formatSpan } from '../core/text.ts';
import { nextCall, type Run, update } from './run/run.ts';
import { failureOf } from './run/run-step.ts';
import { holdWhilePaused, wait, waitForHost } from './run/wait.ts';

/** For the summary of a turn, by which Temporal's UI shows it. */
const WORK: Record<Role, string> = { actor: 'do the work', critic: 'review the work', scribe: 'write the record' };

interface Request extends Partial<Pick<Call, 'prefer' | 'effort'>> {
  role: Role;
  iteration: number;
}

/**
 * Gets one turn out of a role's chain. The host chooses the agent, and falls back by the activity's retry policy. When
 * the whole chain is blocked, the wait is a durable timer here. `null` means that the rules must stand in, which never
 * happens to the actor.
 */
export async function callAgent<Report extends TurnReport>(
  run: Run,
  { role, iteration, prefer = 0, effort = null }: Request,
  turn: (call: Call, summary: string) => Promise<Report>,
): Promise<Report | null> {
  for (;;) {
    if (role === 'actor') await holdWhilePaused(run);
    if (run.policy.chains[role].length === 0) return null;
    if (!patched('host-chooses-agent')) {
      // Workflows that 0.1.0 began looked at the board before each call.
      const choice = chooseAsReleased(run.state.board, run.policy, role, prefer, Date.now());
      if (choice === 'stand_in') return null;
      if (choice !== 'run') {
        await wait(run, choice.retryAt, choice.reason, describe(choice, Date.now()));
        continue;
      }
    }

    run.progressed = true;
    const { news } = run;
    try {
      const call = { iteration, call: nextCall(run), board: run.state.board, prefer, effort };
      const report = await turn(call, `${role} #${iteration}: ${WORK[role]}`);
      update(run, afterCall(run.state, report, run.policy));
      return report;
    } catch (error) {
      const exhausted = failureOf(error, 'ChainExhausted')?.details?.[0] as Exhausted | undefined;
      if (!exhausted) throw error;
      update(run, afterCall(run.state, exhausted, run.policy));
      const { next } = exhausted;
      // After a signal, such as refresh, the host's answer is stale.
      if (!next || run.news !== news || !patched('host-chooses-agent')) continue;
      if (next.kind === 'stand_in') return null;
      await waitForHost(run, next.block, next.ms, describe(next.block, next.block.retryAt - next.ms));
    }
  }
}

function describe({ harness, account, model, reason, until, retryAt }: Block, now: number): string {
  const agent = agentLabel({ harness, account, model, effort: null });
  if (until === null) return `${agent}: ${reason}; trying again in ${formatSpan(retryAt - now)}`;
  // A workflow cannot know the reader's time zone.
  return `${agent} resets ${new Date(until).toISOString().slice(11, 16)} UTC, in ${formatSpan(until - now)}`;
}
