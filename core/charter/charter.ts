import type * as z from 'zod/mini';
import type { charterSchema } from './stored.ts';

export const EXHAUSTION_POLICIES = ['creative', 'maintain', 'report_done'] as const;
/** What the run does once every criterion is met. */
export type Exhaustion = (typeof EXHAUSTION_POLICIES)[number];

/** A charter travels whole in one Temporal signal, and in every prompt. */
export const MAX_CHARTER_BYTES: number = 256 * 1024;

export type Charter = z.infer<typeof charterSchema>;
export type Criterion = Charter['criteria'][number];
