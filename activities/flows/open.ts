import { SHARED_SETTINGS, settingValue } from '../../core/flows/settings.ts';
import type { StepOutputs } from '../../core/steps.ts';
import { clip } from '../../core/text.ts';
import { forgetSpans } from '../git/ledger.ts';
import { note, viewOf } from '../journal/write.ts';
import { checkoutOf } from '../run/checkout.ts';
import { redactFor } from '../run/environment.ts';
import type { Launch } from '../run/launch.ts';
import { headline } from './headline.ts';

/** Shows the start of the task as the run's goal, and says what the loop has spent so far. */
export function openLoop(launch: Launch): StepOutputs['openLoop'] {
  const { line, rest } = headline(redactFor(launch.runId, launch.goal ?? ''));
  note(launch, { type: 'charter', title: line || launch.run, mission: clip(rest, 2000), criteria: [] }, 'task');
  // A loop that was over uses its rounds' numbers again, on the same branch.
  if (launch.branch !== null && viewOf(launch).iterations.length === 0) forgetSpans(checkoutOf(launch));
  return {
    outputTokens: viewOf(launch).outputTokens,
    rest: settingValue('rest', SHARED_SETTINGS.rest, launch.flowSettings),
  };
}
