import { z } from 'zod';

/** A time from outside. Past the last that a `Date` can hold, printing it would throw. */
export const momentSchema = z.number().min(0).max(8.64e15);
