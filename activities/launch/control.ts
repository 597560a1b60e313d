import { existsSync } from 'node:fs';
import type { Charter } from '../../core/charter/charter.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { messageOf } from '../../core/errors.ts';
import { describeSecret, findCredentials } from '../../core/redact.ts';
import type { Control, TextMessage } from '../../core/run/control.ts';
import type { StepOutputs } from '../../core/steps.ts';
import { adoptSettings, policyOf } from '../iteration/settings.ts';
import { applyUndosWhileIdle } from '../iteration/undo.ts';
import { charterInForce, proposeCharter } from '../store/charter.ts';
import { knownSecrets } from '../store/environment.ts';
import { writeWhole } from '../store/files.ts';
import { isNoted, note, notice, viewOf } from '../store/journal.ts';
import { type Launch, runPath } from '../store/launch.ts';
import { isSignedBy } from '../store/owner-key.ts';
import { stagedCopyId } from '../store/user-flow.ts';

/** Stores control messages on the host, where prompts are built. A refused one is journaled and dropped. */
export async function deliver(launch: Launch, messages: Control[]): Promise<StepOutputs['deliver']> {
  const accepted = messages.filter((message) => take(launch, message)).map(({ id }) => id);
  await applyUndosWhileIdle(launch);
  return { policy: policyOf(launch), accepted };
}

function take(launch: Launch, message: Control): boolean {
  const { id, kind } = message;
  const refusal = 'text' in message ? refusalReason(launch, message) : null;
  if (refusal) return refuse(launch, message, refusal);
  if (isRepeat(launch, message)) return true;
  const problem = apply(launch, message);
  if (problem) return refuse(launch, message, problem);
  noteControl(launch, message);
  if (kind === 'charter') writeWhole(receiptOf(launch, id), '');
  return true;
}

/** Steering and undos wait in the journal for the next iteration, of this launch or a later one. */
export function noteControl(launch: Launch, message: Control): void {
  const { id, kind } = message;
  const words = (kind === 'steer' || kind === 'undo') && { text: message.text };
  note(
    launch,
    { type: 'control', id, kind, ...words, ...(kind === 'undo' && { iteration: message.n }) },
    `control/${id}`,
  );
}

function refuse(launch: Launch, { kind }: Control, reason: string): false {
  const n = viewOf(launch).iterations.at(-1)?.n ?? 0;
  notice(launch, n, { kind: 'refused', text: `A "${kind}" message was refused: ${reason}` });
  return false;
}

function refusalReason(
  { runId, id, lease, ownerKey, charterPath, backlog }: Launch,
  message: TextMessage,
): string | null {
  if (lease && !lease.steerable) return "the pool's worker takes no steering.";
  if (ownerKey !== null && !isSignedBy(ownerKey, { run: runId, launch: lease?.launch ?? id }, message))
    return "it is not signed by the run's owner, and the run is not shared.";
  if (backlog)
    return charterPath === null && message.kind === 'charter' ? 'the backlog was launched without a charter.' : null;
  return charterPath === null && message.kind !== 'undo'
    ? 'a one-agent loop has no charter, and takes no steering.'
    : null;
}

/** Anyone can replay a signed message from the history, long after the journal's keys have expired. */
function isRepeat(launch: Launch, { id, kind }: Control): boolean {
  if (kind === 'steer') return viewOf(launch).steering.some((known) => known.id === id);
  if (kind === 'undo') return viewOf(launch).undos.some((known) => known.id === id);
  return kind === 'charter' ? existsSync(receiptOf(launch, id)) : isNoted(launch, `control/${id}`);
}

/** Returns the reason on failure. */
function apply(launch: Launch, message: Control): string | null {
  if (message.kind === 'config')
    return adoptSettings(launch, message.id) ? null : 'settings are taken only from this machine.';
  if (message.kind === 'flow') return adoptFlow(launch, message.id);
  if (message.kind !== 'charter') return null;
  // The sender could look only for the secrets of their own machine.
  const secret = describeSecret(message.text, knownSecrets(launch.runId), findCredentials);
  if (secret) return `a charter is committed, and this one holds ${secret}`;
  let charter: Charter;
  try {
    charter = parseCharter(message.text, launch.charterPath ?? '');
  } catch (error) {
    return messageOf(error);
  }
  if (launch.lease && hasNewChecks(charter, charterInForce(launch)))
    return 'it has a new check, and a pool takes commands only from the repository.';
  proposeCharter(launch, charter);
  return null;
}

function adoptFlow(launch: Launch, signal: string): string | null {
  const id = stagedCopyId(launch, signal);
  if (!id) return 'a flow is taken only from this machine.';
  note(launch, { type: 'flow_adopted', id }, `flow/${signal}`);
  return null;
}

function hasNewChecks(charter: Charter, known: Charter): boolean {
  return charter.criteria.some(({ check }) => check && !known.criteria.some((old) => old.check?.run === check.run));
}

function receiptOf({ runId, id: launch }: Launch, id: string): string {
  return runPath(runId, 'applied', launch, `${id}.charter`);
}
