import * as z from 'zod/mini';

export const verdictSchema = z.enum([
  'continue',
  'answer',
  'done_rejected',
  'done_accepted',
  'stuck',
  'looping',
  'revise',
  'reject',
]);
export type Verdict = z.infer<typeof verdictSchema>;
