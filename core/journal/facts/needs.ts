import { needsUser } from '../../limits/block.ts';
import { commandLine } from '../../shell.ts';
import { formatSpan, oneLine, plural } from '../../text.ts';
import type { RunStatus } from '../select.ts';
import type { RunView } from '../view.ts';
import { isThreeRoles } from './progress.ts';
import { blockedName } from './words.ts';

/** A problem that only the user can fix. `command` is what to run after dealing with `text`. */
export interface Need {
  kind: 'interrupted' | 'auth' | 'credits' | 'model' | 'missing' | 'fault' | 'charter_edit' | 'lost';
  text: string;
  command: string | null;
}

/** A single failure is usually fixed by its retry. */
const MIN_FAILURES_TO_REPORT = 2;

/** What needs the user, most urgent first. */
export function needsOf(view: RunView, status: RunStatus, now: number): Need[] {
  const needs: Need[] = [];
  if (status === 'interrupted') {
    const text = 'The run was cut off: its host is not running, as after a reboot. To continue from the same step:';
    needs.push({ kind: 'interrupted', text, command: commandLine('ouroboros', 'resume', view.run) });
  }
  if (view.stopped?.reason === 'lost') {
    const text = 'The run ended early, because the cluster no longer has its workflow. Start it again to go on.';
    needs.push({ kind: 'lost', text, command: null });
  }
  needs.push(...view.blocks.filter(needsUser).map((block) => blockNeed(view, block)));
  if (view.fault && view.fault.count >= MIN_FAILURES_TO_REPORT) {
    const { step, count, since, message } = view.fault;
    const text = `The step "${step}" has failed ${plural(count, 'time')} in ${formatSpan(now - since)}, and is being retried: ${oneLine(message, 400)}`;
    needs.push({ kind: 'fault', text, command: null });
  }
  if (view.charterEdited) {
    const text = 'An edit to the charter file was set aside, so the run has not followed it. To apply it:';
    needs.push({ kind: 'charter_edit', text, command: 'ouroboros charter adopt' });
  }
  return needs;
}

function blockNeed(view: RunView, block: RunView['blocks'][number]): Need {
  const name = blockedName(block);
  const kind =
    block.reason === 'auth' || block.reason === 'credits' || block.reason === 'model' ? block.reason : 'missing';
  const [problem, remedy] = {
    auth: [`${name} is not logged in`, 'Log in to it again'],
    credits: [`${name} is out of credit`, 'Add credit'],
    model: [`${block.harness} has no model "${block.model ?? 'default'}"`, 'Correct the name'],
    missing: [`${name} could not be started`, 'Install it'],
  }[kind];
  const detail = block.detail ? ` (${oneLine(block.detail, 200)})` : '';
  if (view.stopped) return { kind, text: `${problem}${detail}. ${remedy} before the next run.`, command: null };
  if (kind !== 'model') {
    return {
      kind,
      text: `${problem}${detail}. ${remedy}, then:`,
      command: commandLine('ouroboros', 'refresh', view.run),
    };
  }
  // A one-agent loop takes its model from the command line, and has no config to apply.
  if (!isThreeRoles(view)) {
    const text = `${problem}${detail}. Start the loop again with the right name, after:`;
    return { kind, text, command: commandLine('ouroboros', 'stop', view.run) };
  }
  return { kind, text: `${problem}${detail}. ${remedy} in the config, then:`, command: 'ouroboros config apply' };
}
