import { parseCharter } from '../../core/charter/parse.ts';
import { messageOf } from '../../core/errors.ts';
import type { Control } from '../../core/run/control.ts';
import type { StepOutputs } from '../../core/steps.ts';
import { isNoted, note, notice, viewOf } from '../journal/write.ts';
import { proposeCharter } from './charter.ts';
import { redactFor } from './environment.ts';
import type { Launch } from './launch.ts';
import { isSignedBy } from './owner.ts';
import { adoptSettings, policyOf } from './settings.ts';

/** Takes a control message onto the host's disk, where the prompts are made. A refused one is noted and dropped. */
export function deliver(launch: Launch, message: Control): StepOutputs['deliver'] {
  const { id, kind } = message;
  const key = `control/${id}`;
  const refusal = isNoted(launch, key) ? null : apply(launch, message);
  if (refusal) {
    notice(launch, viewOf(launch).iterations.at(-1)?.n ?? 0, {
      kind: 'refused',
      text: `A "${kind}" message was refused: ${refusal}`,
    });
  } else {
    note(
      launch,
      { type: 'control', id, kind, ...(message.kind === 'steer' && { text: redactFor(launch.runId, message.text) }) },
      key,
    );
  }
  return { policy: policyOf(launch), accepted: !refusal };
}

/** Gives the reason if it refuses. */
function apply(launch: Launch, message: Control): string | null {
  if (message.kind === 'config')
    return adoptSettings(launch, message.id) ? null : 'settings are taken only from this machine.';
  if (!('text' in message)) return null;
  if (launch.ownerKey !== null && !isSignedBy(launch.ownerKey, { run: launch.runId, launch: launch.id }, message)) {
    return "it is not signed by the run's owner, and the run is not shared.";
  }
  if (launch.charterPath === null) return 'a one-agent loop has only its task.';
  if (message.kind === 'steer') return null;
  let charter: ReturnType<typeof parseCharter>;
  try {
    charter = parseCharter(message.text, launch.charterPath);
  } catch (error) {
    return messageOf(error);
  }
  proposeCharter(launch, charter);
  return null;
}
