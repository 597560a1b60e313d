import * as z from 'zod';
import { runName } from '../config/values.ts';
import { UsageError } from '../errors.ts';
import { momentSchema } from '../fields.ts';
import { folderName } from '../run/state.ts';
import { isPlainRepository } from './repository.ts';

const quantity = z.string().max(100).optional();
/** A model's name becomes an argument of a harness, so no part of it may pass for an option. */
const agent = z
  .string()
  .regex(/^(?!.*\/-)\w[\w.:/@+[\]-]{0,199}$/, 'expected harness[/model][:effort], in letters, digits and ".:/@+-".')
  .optional();

/** What `run --pool` asks for. Anyone on the cluster can write one, so it holds no command, path or prose. */
const requestSchema = z.object({
  repo: z
    .string()
    .refine(
      isPlainRepository,
      'expected https://host/path, ssh://user@host/path, user@host:path or an absolute path, with no password, token, query or "..". Workers use their own logins.',
    ),
  ref: z
    .string()
    .regex(/^(?!.*\.\.)[\p{L}\p{N}_][\p{L}\p{N}_./+-]{0,199}$/u, 'expected the name of a branch or a tag.')
    .nullable(),
  runName,
  launch: folderName,
  launchedAt: momentSchema,
  owner: z.string().max(100),
  /** The public key that signs steering. `null` when the run is shared. */
  ownerKey: z.string().max(200).nullable(),
  flags: z.strictObject({
    for: quantity,
    until: quantity,
    maxIterations: quantity,
    maxUsage: quantity,
    maxCost: quantity,
    harness: agent,
    model: agent,
    actor: agent,
    critic: agent,
    scribe: agent,
    followBase: z.literal(true).optional(),
  }),
});
export type PoolRequest = z.infer<typeof requestSchema>;

/** The error never quotes a URL, which may hold a token. */
export function parseRequest(value: unknown): PoolRequest {
  const { data, error } = requestSchema.safeParse(value);
  if (data) return data;
  const [issue] = error.issues;
  const flag = String(issue?.path.at(-1) ?? 'pool').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new UsageError(`--${flag}: ${issue?.message}`);
}

/** The task queue of a pool's workflows, and of the runs that wait for a slot. */
export function poolQueue(name: string): string {
  if (/^\w[\w.-]{0,63}$/.test(name)) return `ouroboros-pool-${name}`;
  throw new UsageError(`--pool: expected a name of letters, digits, "-", "_" and dots, found "${name}".`);
}
