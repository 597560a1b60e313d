import * as z from 'zod';
import { MAX_CHARTER_BYTES } from '../charter/charter.ts';

export const CONTROL_SIGNAL = 'control';
export const MAX_STEERING = 8000;
export const MAX_UNDO_REASON = 1000;

const id = z.string().regex(/^[\w-]{1,64}$/);
const signature = z.string().max(200).optional();

/**
 * A message to a live run. `config` and `flow` carry nothing: the settings or the file wait on the host's own disk.
 * `wake` only makes the run recheck the time.
 */
export const controlSchema = z.union([
  z.object({ id, kind: z.enum(['stop', 'stop_now', 'pause', 'resume', 'refresh', 'config', 'flow', 'wake']) }),
  z.object({ id, kind: z.literal('steer'), text: z.string().min(1).max(MAX_STEERING), signature }),
  z.object({ id, kind: z.literal('charter'), text: z.string().min(1).max(MAX_CHARTER_BYTES), signature }),
  // `text` is the reason, which may be empty.
  z.object({ id, kind: z.literal('undo'), n: z.int().positive(), text: z.string().max(MAX_UNDO_REASON), signature }),
]);
export type Control = z.infer<typeof controlSchema>;

/** A message whose text reaches an agent, and so must come from the run's owner. */
export type TextMessage = Extract<Control, { text: string }>;

const BATCH_MESSAGES = 200;
/** At three bytes a character, this stays well under Temporal's 2 MB for a payload. */
const BATCH_CHARACTERS = 300_000;

/** The first of the messages, as many as fit in one payload. */
export function batchOf(messages: Control[]): Control[] {
  let characters = 0;
  return messages.slice(0, BATCH_MESSAGES).filter((message, index) => {
    characters += JSON.stringify(message).length;
    return index === 0 || characters <= BATCH_CHARACTERS;
  });
}
