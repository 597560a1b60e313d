// Why a run is not getting on, when its agents or its steps keep failing.

import { accountLabel } from '../../chain.ts';
import { FAILURES_TO_REPORT, isFreeToProbe } from '../../limits/block.ts';
import { commandLine } from '../../shell.ts';
import { formatSpan, oneLine, plural, withFullStop } from '../../text.ts';
import { lastTurn } from '../select.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';
import { isThreeRoles } from './progress.ts';
import { blockedName } from './words.ts';

type ShownBlock = RunView['blocks'][number];

/** A single failure of a step is usually fixed by its retry. */
const FAULTS_TO_REPORT = 2;

export function blockNeed(view: RunView, block: ShownBlock): Need {
  const kind = block.reason as Need['kind'];
  const { problem, remedy } = explain(block);
  const cause = `${problem}${block.detail ? ` (${oneLine(block.detail, 300)})` : ''}.`;
  if (view.stopped) return { kind, text: `${cause} ${remedy} before the next run.`, command: null };
  if (isFreeToProbe(block))
    return { kind, text: `${cause} ${remedy}. The run keeps trying, and goes on by itself.`, command: null };
  if (kind !== 'model' && kind !== 'overage') {
    return { kind, text: `${cause} ${remedy}, then:`, command: commandLine('ouroboros', 'refresh', view.run) };
  }
  if (isThreeRoles(view) || view.backlog)
    return { kind, text: `${cause} ${remedy} in the config, then:`, command: 'ouroboros config apply' };
  // A one-agent loop has no config to apply.
  const text = `${cause} ${remedy} and start the loop again. To stop it first:`;
  return { kind, text, command: commandLine('ouroboros', 'stop', view.run) };
}

export function faultNeed({ fault, stopped, run }: RunView, now: number): Need[] {
  if (!fault || fault.count < FAULTS_TO_REPORT) return [];
  const failures = `${plural(fault.count, 'time')} in ${formatSpan((stopped?.at ?? now) - fault.since)}`;
  const cause = withFullStop(oneLine(fault.message, 400));
  if (stopped)
    return [
      {
        kind: 'fault',
        text: `The step "${fault.step}" had failed ${failures} when the run stopped: ${cause}`,
        command: null,
      },
    ];
  const text = `The step "${fault.step}" has failed ${failures}, and is being retried: ${cause} To retry at once:`;
  return [{ kind: 'fault', text, command: commandLine('ouroboros', 'refresh', run) }];
}

/** A turn that runs out of time is no fault of its agent's, so no block tells of it. */
export function timeoutNeed(view: RunView): Need[] {
  const latest = view.iterations
    .slice(-FAILURES_TO_REPORT - 1)
    .filter(({ endedAt }) => endedAt !== null)
    .slice(-FAILURES_TO_REPORT);
  const ends = latest.map((iteration) => (iteration.outcome === 'failed' ? lastTurn(iteration, 'actor')?.end : null));
  const timeouts = ends.filter((end) => end?.ending === 'timeout' && end.observation.sign === 'worked');
  const since = Math.max(view.launchedAt, view.appliedAt);
  if (timeouts.length < FAILURES_TO_REPORT || (latest[0]?.startedAt ?? 0) < since) return [];
  const text = `The actor's last ${FAILURES_TO_REPORT} turns ran out of time with nothing to keep (${oneLine(timeouts.at(-1)?.detail ?? '', 200)}). Raise roles.actor.timeout, or ask for smaller steps in the charter.`;
  return [{ kind: 'failing', text, command: null }];
}

function explain(block: ShownBlock): { problem: string; remedy: string } {
  const name = blockedName(block);
  const times = `${block.count} times in a row`;
  switch (block.reason) {
    case 'auth':
      return { problem: `${name} is not logged in`, remedy: 'Log in to it again' };
    case 'credits':
      return { problem: `${name} is out of credit`, remedy: 'Add credit' };
    case 'overage':
      return {
        problem: `${name} bills this account's requests as extra usage, as some company seats always do`,
        remedy: 'To pay for that, set limits.allow_overage to true',
      };
    case 'model':
      return {
        problem: `${accountLabel(block)} has no model "${block.model ?? 'default'}"`,
        remedy: 'Correct the name',
      };
    case 'missing':
      return { problem: `${name} could not be started`, remedy: 'Install it' };
    case 'network':
      return { problem: `${name} could not reach its provider ${times}`, remedy: 'Check the network and any proxy' };
    case 'transient':
      return {
        problem: `The provider of ${name} has refused its requests ${times}`,
        remedy: 'Wait for the provider or add a fallback',
      };
    default:
      return {
        problem: `The ${block.role ?? 'agent'} (${name}) has failed ${times}`,
        remedy: 'Fix the cause, which "ouroboros logs" shows in full, or give the role another agent',
      };
  }
}
