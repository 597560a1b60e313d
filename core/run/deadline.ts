import type { Config } from '../config/schema.ts';
import { parseUntil } from '../config/until.ts';
import { UsageError } from '../errors.ts';
import type { Stops } from './policy.ts';

/** The earlier of `after`, which counts from the launch, and `until`. */
export function deadlineOf({ after, until }: Config['stop'], launchedAt: number, now: number): Stops['deadline'] {
  const untilAt = until === null ? null : parseUntil(until, now);
  if (untilAt !== null && untilAt <= now) {
    throw new UsageError(`The time to stop, "${until}", has passed. Give a later one with --until or stop.until.`);
  }
  if (after !== null && (untilAt === null || launchedAt + after < untilAt))
    return { at: launchedAt + after, reason: 'after' };
  return untilAt === null ? null : { at: untilAt, reason: 'until' };
}
