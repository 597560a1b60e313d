import * as z from 'zod/mini';
import { flagOrFalse, listOf, momentSchema, numberOrNull } from './fields.ts';

const HOUR = 3_600_000;

export const DEFAULT_JOB_TIMEOUT_MS = 4 * HOUR;
export const MAX_JOB_TIMEOUT_MS = 7 * 24 * HOUR;
export const MAX_RUNNING_JOBS = 4;

export const JOB_NAME = /^[a-z\d][\w.-]{0,39}$/i;

/** It names the job's folder. A pool's journal comes from a remote, so its form is checked. */
const jobIdSchema = z.string().check(z.regex(/^[a-z\d][\w.-]{0,59}$/i));

export const jobStartSchema = z.object({
  id: jobIdSchema,
  name: z.string(),
  /** The iteration whose actor started it. */
  n: z.number(),
  command: z.string(),
  /** Where it works and leaves its outputs, on the machine that ran it. Only for display. */
  folder: z.string(),
  timeoutMs: z.number(),
  /** No iteration starts until it has ended. */
  wait: flagOrFalse,
  startedAt: momentSchema,
});
export type JobStart = z.infer<typeof jobStartSchema>;

export const jobEndSchema = z.object({
  /** `lost`: its supervisor is gone, as after a reboot. `failed`: the command could not be run at all. */
  ending: z.enum(['exited', 'timeout', 'memory', 'disk', 'stopped', 'lost', 'failed']),
  /** `null` unless it exited by itself. */
  exitCode: numberOrNull,
  /** Why it did not, as a sentence. */
  detail: z._default(z.string(), ''),
  /** Time awake. */
  ms: z.number(),
  /** The end of what it printed. */
  log: z._default(z.string(), ''),
  /** The first few of the files and folders that it made or changed. */
  outputs: listOf(z.string()),
  outputCount: z._default(z.number(), 0),
});
export type JobEnd = z.infer<typeof jobEndSchema>;

export const jobSchema = z.extend(jobStartSchema, {
  end: z._default(z.nullable(jobEndSchema), null),
  /** The iteration whose actor was given its result. */
  toldIn: numberOrNull,
});
export type Job = z.infer<typeof jobSchema>;
