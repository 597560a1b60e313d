import { UsageError } from '../../core/errors.ts';
import type { RunView } from '../../core/journal/view.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { commandLine } from '../../core/shell.ts';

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
