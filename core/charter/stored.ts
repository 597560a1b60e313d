import * as z from 'zod/mini';
import { flagOrFalse, listOf, numberOrNull } from '../fields.ts';
import { EXHAUSTION_POLICIES } from './charter.ts';

/** A statement that must be true before the run is done. */
const criterionSchema = z.object({
  id: z.string(),
  /** On one line, without its check: re-wrapping it or changing its bullet leaves this the same. */
  text: z.string(),
  /** The user already accepts it as met. */
  ticked: flagOrFalse,
  /** A shell command that exits 0 when the criterion is met. `timeout` is `null` if the charter gives none. */
  check: z.nullable(z.object({ run: z.string(), timeout: numberOrNull })),
  line: z.number(),
});

export const charterSchema = z.object({
  /** The whole charter as written, with LF line ends and no byte order mark. */
  text: z.string(),
  title: z.string(),
  mission: z.string(),
  /** Empty for an open-ended run. */
  criteria: listOf(criterionSchema),
  ladder: z.string(),
  exhaustion: z.enum(EXHAUSTION_POLICIES),
});
