import { backlogCommand } from '../../core/backlog/command.ts';
import { UsageError } from '../../core/errors.ts';
import type { RunView } from '../../core/journal/view.ts';
import { THREE_ROLES } from '../../core/run/flow.ts';
import { commandLine } from '../../core/shell.ts';

export function refuseStopped(view: RunView): void {
  if (view.stopped) throw new UsageError(`The run "${view.run}" has stopped. ${howToGoOn(view)}`);
}

/** The run is named, since a bare `ouroboros run` means the one in the config. */
export function howToGoOn({ run, flow, pushed, backlog, task }: RunView): string {
  if (task) return `The next launch of the backlog "${task.run}" continues it, unless it is done.`;
  if (backlog) return `"${backlogCommand(run, backlog.source)}" continues it.`;
  if (flow !== THREE_ROLES) return 'The same "ouroboros exec" continues it.';
  if (pushed) return 'The same "ouroboros run --pool" continues it.';
  return `"${commandLine('ouroboros', 'run', '--run-name', run)}" continues it.`;
}

export function refuseOneAgentLoop({ run, flow, backlog }: RunView): void {
  if (flow !== THREE_ROLES && !backlog)
    throw new UsageError(
      `"${run}" is a one-agent loop, which has only its task. Stop it, and start it again with another.`,
    );
}
