import * as z from 'zod';

const LATEST = Date.UTC(9999, 0);

/** A time from outside, brought within the calendar: printing one that no `Date` can hold would throw. */
export const momentSchema = z.number().overwrite((time) => Math.min(Math.max(0, time), LATEST));
