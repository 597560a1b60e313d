import * as z from 'zod/mini';
import type { Role } from './chain.ts';
import { listOf, textOrNull } from './fields.ts';

/** One way to run a role. A role's chain is a list of these, the preferred one first. */
export const chainEntrySchema = z.object({
  harness: z.string(),
  /** `null` is the harness's own default, here and for `effort`. */
  model: textOrNull,
  effort: textOrNull,
  args: listOf(z.string()),
  /** The program and its arguments, for the harness that runs any program. */
  command: z._default(z.nullable(z.array(z.string())), null),
  /** More variables for its turns, as the config has them: `~` and `${NAME}` are filled in when a turn starts. */
  env: z._default(z.record(z.string(), z.string()), {}),
  /** The name that a user's flow asks for it by: see `-a NAME=AGENT`. */
  alias: z.optional(z.string()),
  /** Set at the launch, when `env` gives the entry another login or provider than the launching shell's. */
  login: z.optional(
    z.object({
      id: z.string(),
      /** What views call it. */
      name: z.string(),
      /** The shell's variables that would win over this login. */
      hides: listOf(z.string()),
      /** In place of `limits.billing`, so that this login is the one that pays. */
      billing: z.nullable(z.enum(['auto', 'api'])),
    }),
  ),
});
export type ChainEntry = z.infer<typeof chainEntrySchema>;

/** What may be shown and shared of a chain entry: no arguments and no command. */
export const agentSchema = z.object({
  harness: z.string(),
  model: textOrNull,
  effort: textOrNull,
  /** Names the allowance that the entry spends. Entries that share it are blocked together. See `loginName`. */
  account: z.string(),
  alias: z.optional(z.string()),
});
export type Agent = z.infer<typeof agentSchema>;

export function perRole<Value extends z.ZodMiniType>(value: Value): z.ZodMiniObject<Record<Role, Value>> {
  return z.object({ actor: value, critic: value, scribe: value });
}
