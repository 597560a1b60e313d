import * as z from 'zod';
import { isMap } from './is-map.ts';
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

/** An object of texts, as its entries. Anything else in it is dropped: no lesson is worth a second turn. */
const pairs: z.ZodType<[string, string][]> = z
  .unknown()
  .optional()
  .transform((value) =>
    Object.entries(isMap(value) ? value : {}).flatMap(([key, each]): [string, string][] =>
      typeof each === 'string' && !isFiller(each) ? [[key, each]] : [],
    ),
  );

/** The hand-off is asked for as labelled lines, which some models give as an object. */
function labelledLines(value: unknown): unknown {
  if (!isMap(value)) return value;
  const shown = (each: unknown): string => (typeof each === 'string' ? each : JSON.stringify(each));
  return Object.entries(value).flatMap(([label, each]) =>
    each ? `${label}: ${[each].flat().map(shown).join(', ')}` : [],
  );
}

export const criticAnswerSchema = z.object({
  verdict: z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), verdictSchema),
  reason: text(1500),
  reply: z.preprocess(labelledLines, text(6000)).default(''),
  did: text(200),
  doing: text(200),
  met: list(text(120), Infinity),
  unmet: list(text(120), Infinity),
  question: remark(1000),
  decision: remark(1000),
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
  abandoned: list(remark(500), 10).catch([]),
  machine: pairs,
  withdraws: pairs,
  fold: z.unknown().optional(),
  summary: text(4000),
  figures: list(z.object({ path: text(300), caption: text(300) }), 8),
});
export type ScribeAnswer = z.infer<typeof scribeAnswerSchema>;
