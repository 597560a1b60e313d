import { z } from 'zod';
import { clip } from './text.ts';

export const verdictSchema = z.enum([
  'continue',
  'answer',
  'done_rejected',
  'done_accepted',
  'stuck',
  'looping',
  'reject',
]);
export type Verdict = z.infer<typeof verdictSchema>;

// Too long an answer is cut, not refused: asking again costs a turn.
const text = (max: number): z.ZodType<string> =>
  z
    .string()
    .nullish()
    .transform((value) => clip(value?.trim() ?? '', max));
const list = <T>(item: z.ZodType<T>, max: number): z.ZodType<T[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => (items ?? []).slice(0, max));

export const criticAnswerSchema = z.object({
  verdict: z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), verdictSchema),
  reason: text(1500),
  reply: text(6000),
  did: text(200),
  doing: text(200),
  met: list(text(120), 200),
  unmet: list(text(120), 200),
  question: text(1000),
  fix_first: text(1000),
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

/** A valid answer, or what to tell the role so that it can mend it. */
export type Parsed<T> = { answer: T; problems?: undefined } | { answer?: undefined; problems: string[] };

/** Reads the last JSON object in the text that has the key `required`, among prose or in a code fence. */
export function parseAnswer<T>(reply: string, schema: z.ZodType<T>, required: string): Parsed<T> {
  const found = jsonObjects(reply).findLast((object) => required in object);
  if (!found) return { problems: [`It holds no valid JSON object with the key "${required}".`] };
  const { data, error } = schema.safeParse(found);
  if (!error) return { answer: data };
  return { problems: error.issues.slice(0, 10).map((issue) => `${issue.path.join('.')}: ${issue.message}`) };
}

/** Bounds the work on text that is full of braces which never close. */
const MOST_FALSE_STARTS = 200;

function jsonObjects(reply: string): object[] {
  const objects: object[] = [];
  const opening = /\{\s*"/g;
  let falseStarts = 0;
  for (let match = opening.exec(reply); match && falseStarts < MOST_FALSE_STARTS; match = opening.exec(reply)) {
    const end = closingBrace(reply, match.index);
    try {
      objects.push(JSON.parse(reply.slice(match.index, end)));
      opening.lastIndex = end;
    } catch {
      falseStarts++;
    }
  }
  return objects;
}

function closingBrace(reply: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < reply.length; at++) {
    const character = reply[at];
    if (inString && character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return at + 1;
  }
  return start;
}
