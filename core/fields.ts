// Schemas of what is stored use zod/mini, because `status` loads them and the full zod would add half to its time.

import * as z from 'zod/mini';

const LATEST = Date.UTC(9999, 0);

export const count = z.int().check(z.nonnegative());

/** A time from outside, brought within the calendar: printing one that no `Date` can hold would throw. */
export const momentSchema = z.number().check(z.overwrite((time) => Math.min(Math.max(0, time), LATEST)));

/** Text, a number, a flag and a list whose absence means nothing is there. A new field should be one of these. */
export const textOrNull = z._default(z.nullable(z.string()), null);
export const numberOrNull = z._default(z.nullable(z.number()), null);
export const flagOrFalse = z._default(z.boolean(), false);
export function listOf<Item extends z.ZodMiniType>(item: Item): z.ZodMiniDefault<z.ZodMiniArray<Item>> {
  return z._default(z.array(item), []);
}

/** One of a set of words that is only compared or printed, and that a later release may add to. */
export function openWord<Word extends string>(): z.ZodMiniType<Word> {
  return z.custom<Word>((value) => typeof value === 'string');
}
