import { lastEndedNumber } from '../../core/journal/select.ts';
import { loggedOutAt } from '../../core/limits/observe.ts';
import type { StepInput, StepOutputs } from '../../core/steps.ts';
import { policyOf } from '../iteration/settings.ts';
import { applyUndosWhileIdle } from '../iteration/undo.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';

export function openLaunch(launch: Launch): StepOutputs['openLaunch'] {
  return {
    policy: policyOf(launch),
    iteration: lastEndedNumber(viewOf(launch)),
    observations: loggedOutAt(launch.startedAt, launch.loggedOut),
  };
}

export function noteWait(launch: Launch, { until, reason }: StepInput<'noteWait'>): null {
  if (viewOf(launch).waiting?.until !== until) note(launch, { type: 'waiting', until, reason });
  return null;
}

export async function notePause(launch: Launch): Promise<null> {
  if (viewOf(launch).pause !== 'paused') note(launch, { type: 'paused' });
  await applyUndosWhileIdle(launch);
  return null;
}
