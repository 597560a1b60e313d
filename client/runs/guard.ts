import { UsageError } from '../../core/errors.ts';
import type { RunView } from '../../core/journal/view.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';

/** An agent must not be able to stop or redirect its own run by calling the command that is on its `PATH`. */
export function refuseAgents(command: string): void {
  const role = process.env.OUROBOROS_ROLE;
  if (role)
    throw new UsageError(
      `The ${role} may not run "ouroboros ${command}" (OUROBOROS_ROLE is set). Only the owner steers a run.`,
    );
}

export function refuseOneAgentLoop({ run, flow }: RunView): void {
  if (flow !== THREE_ROLES)
    throw new UsageError(
      `"${run}" is a one-agent loop, which has only its task. Stop it, and start it again with another.`,
    );
}
