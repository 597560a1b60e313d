import * as z from 'zod/mini';
import { openWord, textOrNull } from '../fields.ts';

/** Something that the sandbox did not let a command do. */
export const refusalSchema = z.object({
  /** The key of `sandbox` that governs it. */
  kind: openWord<'network' | 'write'>(),
  /** A `host:port`, or a path. */
  target: z.string(),
  count: z.number(),
  /** The entry of that key that would allow it. `null`: none should. */
  entry: textOrNull,
});
export type Refusal = z.infer<typeof refusalSchema>;
