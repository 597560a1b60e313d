import { errorAt } from '../config/problem.ts';
import { closestName } from '../config/spelling.ts';
import { oneLine } from '../text.ts';
import type { Entry, Reference } from './entry.ts';
import { nameKey } from './ids.ts';

export type NamedEntry = Entry & { id: string };

const NOTHING = /^\W*(?:none|nothing|n\/a|no dependencies)\b|^[\s[\]—–-]*$/i;
const SEPARATOR = /\s*(?:[,，、;&+]|\band\b)\s*/;
const NUMBERED = /^(?:(?:task|story|user-story|ticket)s?-|t)?(\d[\d-]*[a-z]?)$/;
/** Within a sentence: "US-002", "T12", "Task 3". */
const MENTION = /\b(?:(?:tasks?|story|ticket) #?\d+(?:\.\d+)*|[a-z]+(?:-[a-z]+)*-?\d+(?:[.-]\d+)*)[a-z]?\b/gi;

/** Returns the function that finds the entries which a reference names, by id, title or number. */
export function referenceResolver(entries: NamedEntry[], file: string): (reference: Reference) => NamedEntry[] {
  const byId = new Map(entries.map((entry) => [entry.id.toLowerCase(), entry]));
  const indexes = [(entry: NamedEntry) => entry.id, (entry: NamedEntry) => entry.title].map((name) =>
    indexBy(entries, name),
  );
  const byNumber = indexBy(entries, ({ number, id }) => number ?? /^(?:t|task-?)?(\d[\d.]*)$/i.exec(id)?.[1] ?? '');
  const prefixes = new Set(entries.map(({ id, number }) => (number === null ? prefixOf(id) : 'task')));

  function one(name: string, line: number): NamedEntry | undefined {
    const exact = byId.get(name.toLowerCase());
    if (exact) return exact;
    const key = nameKey(name);
    const [found, another] =
      indexes.map((index) => index.get(key)).find(Boolean) ?? byNumber.get(NUMBERED.exec(key)?.[1] ?? '') ?? [];
    if (!found || !another) return found;
    const cause = `"${oneLine(name, 80)}" could be the task on line ${found.line} or that on line ${another.line}.`;
    throw errorAt(file, line, `${cause} Name it by its id.`);
  }

  /** One task, or a range such as "Tasks 1-3" or "US-001 to US-004". */
  function some(name: string, line: number): NamedEntry[] | undefined {
    const isSpan = /^(?:tasks? )?\d+-\d+$/i.test(name) && !byId.has(name);
    const single = isSpan ? undefined : one(name, line);
    if (single) return [single];
    const ends = name.split(isSpan ? '-' : /\s*(?:–|\.\.+|\s(?:-|to|through)\s)\s*/);
    if (ends.length !== 2 || !ends.every((end) => /\d$/.test(end))) return undefined;
    const [first, last] = ends.map((end) => one(end, line));
    const range = first && last ? entries.slice(entries.indexOf(first), entries.indexOf(last) + 1) : [];
    return range.length > 0 ? range : undefined;
  }

  function unknown(name: string, line: number): never {
    const close = closest(name);
    const remedy = close ? `Did you mean "${close}"?` : 'Name a task of this file by its id or its title.';
    throw errorAt(file, line, `this task comes after "${oneLine(name, 80)}", but there is no such task. ${remedy}`);
  }

  function closest(name: string): string | null {
    const ids = entries.map(({ id }) => id);
    return /\d$/.test(name) ? null : closestName(name.slice(0, 200), ids);
  }

  /** A name that looks like one of this file's must be one. Other words are left to the agent. */
  function mentioned(part: string, line: number): NamedEntry[] {
    if (closest(part)) unknown(part, line);
    return (part.match(MENTION) ?? []).flatMap(
      (name) => some(name, line) ?? (prefixes.has(prefixOf(name)) ? unknown(name, line) : []),
    );
  }

  return ({ text, line, prose }) => {
    const whole = some(text, line);
    if (whole || NOTHING.test(text)) return whole ?? [];
    const [list = ''] = text.replace(/\s*\([^()]*\)/g, '').split(prose ? /[;·|—]|\.\s/ : /\n/);
    return list
      .split(/\s*[,，、]\s*/)
      .flatMap((part) => (some(part, line) ? [part] : part.split(SEPARATOR)))
      .filter((part) => nameKey(part) !== '')
      .flatMap((part) => some(part, line) ?? (prose ? mentioned(part, line) : listed(part, line)));
  };

  /** Ids with only spaces between them. */
  function listed(part: string, line: number): NamedEntry[] {
    return part.split(/\s+/).map((name) => one(name, line) ?? unknown(part, line));
  }
}

function indexBy(entries: NamedEntry[], name: (entry: NamedEntry) => string): Map<string, NamedEntry[]> {
  const index = new Map<string, NamedEntry[]>();
  for (const entry of entries) {
    const key = nameKey(name(entry));
    if (key !== '') index.set(key, [...(index.get(key) ?? []).slice(0, 1), entry]);
  }
  return index;
}

/** "us" for "US-001". */
function prefixOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[ #-]*\d.*/, '')
    .replace(/^(tasks|story|ticket)$/, 'task');
}
