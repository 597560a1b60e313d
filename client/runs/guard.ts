import { UsageError } from '../../core/errors.ts';
import type { RunView } from '../../core/journal/view.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { commandLine } from '../../core/shell.ts';

/** An agent must not stop or redirect its own run, or start one that outlives it, with the command on its `PATH`. */
export function refuseAgents(command: string): void {
  const role = process.env.OUROBOROS_ROLE;
  if (role)
    throw new UsageError(
      `The ${role} may not run "ouroboros ${command}" (OUROBOROS_ROLE is set). Only the owner starts or steers a run.`,
    );
}

export function refuseStopped(view: RunView): void {
  if (view.stopped) throw new UsageError(`The run "${view.run}" has stopped. ${howToGoOn(view)}`);
}

/** The run is named, since a bare `ouroboros run` means the one in the config. */
export function howToGoOn({ run, flow, pushed }: RunView): string {
  if (flow !== THREE_ROLES) return 'The same "ouroboros exec" continues it.';
  if (pushed) return 'The same "ouroboros run --pool" continues it.';
  return `"${commandLine('ouroboros', 'run', '--run-name', run)}" continues it.`;
}

export function refuseOneAgentLoop({ run, flow }: RunView): void {
  if (flow !== THREE_ROLES)
    throw new UsageError(
      `"${run}" is a one-agent loop, which has only its task. Stop it, and start it again with another.`,
    );
}
