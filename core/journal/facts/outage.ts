import { backlogCommand } from '../../backlog/command.ts';
import { THREE_ROLES } from '../../run/flow.ts';
import { commandLine } from '../../shell.ts';
import { oneLine } from '../../text.ts';
import type { RunStatus } from '../select.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';

/** Why nothing is moving the run along, if nothing is. */
export function outageNeeds(view: RunView, status: RunStatus): Need[] {
  const { outage, stopped, run } = view;
  if (outage?.kind === 'lost' || stopped?.reason === 'lost') return [lostNeed(view)];
  const command = commandLine('ouroboros', 'resume', run);
  if (outage) {
    const text = `${oneLine(outage.cause, 800)} The run goes on by itself once that is fixed. To try at once:`;
    return [{ kind: 'host', text, command }];
  }
  const text = view.pause
    ? 'The run is paused, and its host is not running. It stays paused when the host is back. To end the pause and continue:'
    : 'The run was cut off: its host is not running, as after a reboot. To continue from the same step:';
  return status === 'interrupted' ? [{ kind: 'interrupted', text, command }] : [];
}

export function lostNeed({ outage, run, flow, pushed, backlog, task }: RunView): Need {
  const cause = outage?.cause ?? 'The cluster no longer has its workflow.';
  const text = `The run ended early. ${cause} Its work is kept.`;
  if (task) return { kind: 'lost', text: `${text} Its backlog, "${task.run}", starts it again.`, command: null };
  if (backlog) return { kind: 'lost', text: `${text} To continue it:`, command: backlogCommand(run, backlog.source) };
  if (flow === THREE_ROLES && !pushed) {
    return {
      kind: 'lost',
      text: `${text} To continue it:`,
      command: commandLine('ouroboros', 'run', '--run-name', run),
    };
  }
  const same = pushed ? 'run --pool' : 'exec';
  return { kind: 'lost', text: `${text} The same "ouroboros ${same}" continues it.`, command: null };
}
