import { jsonrepair } from 'jsonrepair';
import type * as z from 'zod';

/** A valid answer, or the problems to send back to the role. */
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
const MAX_UNCLOSED = 200;

/** The JSON objects among prose, in order. */
export function jsonObjects(reply: string): object[] {
  const objects: object[] = [];
  const opening = /\{\s*"/g;
  let unclosed = 0;
  for (let match = opening.exec(reply); match && unclosed < MAX_UNCLOSED; match = opening.exec(reply)) {
    const end = closingBrace(reply, match.index);
    const object = end === null ? undefined : parse(reply.slice(match.index, end));
    if (end === null) unclosed++;
    else opening.lastIndex = end;
    if (object) objects.push(object);
  }
  return objects;
}

/** Models leave raw line breaks in strings, and commas at the ends of lists. */
function parse(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(jsonrepair(json));
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function closingBrace(reply: string, start: number): number | null {
  let depth = 0;
  let inString = false;
  for (let at = start; at < reply.length; at++) {
    const character = reply[at];
    if (inString && character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return at + 1;
  }
  return null;
}
