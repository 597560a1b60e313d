import * as z from 'zod';
import { isFiller } from './loop/actor-report.ts';
import { verdictSchema } from './loop/verdict.ts';
import { clip } from './text.ts';

// Long answers are truncated and lists of lines joined, not refused: asking again costs a turn.
const text = (max: number): z.ZodType<string> =>
  z
    .union([z.string(), z.array(z.string()).transform((lines) => lines.join('\n'))], 'expected a string')
    .nullish()
    .transform((value) => clip(value?.trim() ?? '', max));
const remark = (max: number): z.ZodType<string> => text(max).transform((value) => (isFiller(value) ? '' : value));
const list = <T>(item: z.ZodType<T>, max: number): z.ZodType<T[]> =>
  z
    .preprocess((value) => (typeof value === 'string' ? [value].filter(Boolean) : value), z.array(item).nullish())
    .optional()
    .transform((items) => (items ?? []).slice(0, max));

export const criticAnswerSchema = z.object({
  verdict: z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), verdictSchema),
  reason: text(1500),
  reply: text(6000),
  did: text(200),
  doing: text(200),
  met: list(text(120), 200),
  unmet: list(text(120), 200),
  question: remark(1000),
  fix_first: remark(1000),
});
export type CriticAnswer = z.infer<typeof criticAnswerSchema>;

export const scribeAnswerSchema = z.object({
  title: text(160).refine((title) => title !== '', 'a title is required'),
  what: text(4000),
  why: text(4000),
  method: text(4000),
  result: text(4000),
  impacts: list(z.object({ claim: text(120), change: text(500) }), 20),
  fold: z.unknown().optional(),
  summary: text(4000),
  figures: list(z.object({ path: text(300), caption: text(300) }), 8),
});
export type ScribeAnswer = z.infer<typeof scribeAnswerSchema>;
