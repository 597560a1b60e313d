// One task of a Markdown file, from its title and the lines under it.
import { isSetting, takeChecks } from '../charter/criterion-check.ts';
import { type Marker, markerOf } from '../charter/items.ts';
import type { Line } from '../charter/lines.ts';
import { errorAt } from '../config/problem.ts';
import { type Entry, isFinished, priorityOf, type Reference } from './entry.ts';

const FIELD = /^(id|after|depends[ _-]?on|dependencies|blocked[ _-]?by|status|priority)\s?[:：]\s*(.*)$/i;
/** "Task 3:", "Story 1.2 -". */
const NUMBER = /^(?:task|(?:user )?story|ticket) #?(\d+(?:\.\d+)*[a-z]?)(?:\s*[:：—–]\s*|\s+-\s+|[.)]\s+|$)/i;
/** "US-001:", "[AUTH-2]", "T012". Without punctuation after it, "UTF-8" or "SHA-256" is a word of the title. */
const ID =
  /^\[([A-Z]+(?:-[A-Z]+)*-\d[\d.]*[a-z]?)\]:?\s*|^([A-Z][A-Z\d]*(?:-[A-Z\d]+)*-\d+(?:\.\d+)*[a-z]?|T\d+(?:\.\d+)*)(?:\s*[:：—–]\s*|\s+-\s+|\.\s+)|^(T\d{3,}[a-z]?|(?:US|TASK|STORY)-?\d+(?:\.\d+)*[a-z]?):?\s+/;
const DONE_MARK = /^[✅✔☑]\ufe0f?\s*|\s*(?:[✅✔☑]\ufe0f?(?:\s*(?:done|completed?))?|[[(](?:done|completed?)[\])])$/giu;

/** Splits a box's or a heading's text into the id or number that it starts with, its title, and any mark of being done. */
export function readTitle(text: string): Pick<Entry, 'id' | 'number' | 'title' | 'done'> {
  const plain = withoutBold(text).trim();
  const unmarked = plain.replace(DONE_MARK, '').replace(/^~~(.+)~~$/, '$1');
  const [numbered = '', number = null] =
    NUMBER.exec(unmarked) ?? /^(\d+(?:\.\d+)+(?=\.?\s)|\d+(?=[.)]\s))[.)]?\s+/.exec(unmarked) ?? [];
  const [labelled = '', ...ids] = ID.exec(unmarked.slice(numbered.length)) ?? [];
  const title = unmarked.slice(numbered.length + labelled.length).trim() || unmarked;
  return { id: ids.find(Boolean) ?? null, number, title, done: unmarked !== plain };
}

/** Whether a line sets something of a task, in the lower case that only this format uses. */
export function isTaskSetting(line: Line): boolean {
  return isSetting(line) || /^(id|after)$/.test(fieldOf(line)?.name ?? '');
}

interface Written {
  line: number;
  text: string;
  body: Line[];
  /** Its own box, which outweighs every other sign of being done. */
  box: Marker['box'];
}

export function markdownEntry(task: Written, file: string): Entry {
  const named = readTitle(task.text);
  const boxes = task.body.flatMap((line) => markerOf(line)?.box ?? []);
  const isAllTicked = boxes.length > 0 && !boxes.includes('open');
  const { checks, rest } = takeChecks(task.body, file);
  const fields = rest.flatMap((line, index) => {
    const field = fieldOf(line);
    return field ? { ...field, line, items: field.value === '' ? itemsBelow(rest, index) : [] } : [];
  });
  const fieldValue = (name: string): string => fields.find((field) => field.name.toLowerCase() === name)?.value ?? '';
  const [id, secondId] = fields.filter(({ name, value }) => /^id$/i.test(name) && /^\S+$/.test(value));
  if (secondId?.name === 'id') throw errorAt(file, secondId.line.number, 'a task has one id. Keep one of the two.');
  const dependencies = fields.filter(({ name }) => /^(after|depend|blocked)/i.test(name));
  const after = dependencies.flatMap(({ name, value, line, items }): Reference[] => {
    // "After: the page loads at once" and "Dependencies: express" are common in plans that were written for people.
    const prose = !/^(after|depends.?on)$/.test(name);
    const texts = items.map((item) => ({ line: item.number, text: withoutBold(markerOf(item)?.text ?? '') }));
    return [{ line: line.number, text: value }, ...texts].map((reference) => ({ ...reference, prose }));
  });
  const inTitle = /\((?:depends on|after):? ([^()]+)\)/i.exec(named.title);
  const settings = new Set(fields.flatMap(({ line, items }) => (isTaskSetting(line) ? [line, ...items] : [])));
  return {
    ...named,
    line: task.line,
    id: id?.value.replaceAll('`', '') ?? named.id,
    description: textOf(rest.filter((line) => !settings.has(line))),
    checks,
    after: inTitle?.[1] ? [{ line: task.line, text: inTitle[1], prose: true }, ...after] : after,
    done: task.box ? task.box === 'ticked' : isAllTicked || named.done || isFinished(fieldValue('status')),
    priority: priorityOf(fieldValue('priority')),
    group: null,
  };
}

/** The lines without the first one's indentation, and without rules and blank lines at the ends. */
export function textOf(lines: Line[]): string {
  const margin = lines.find(({ text }) => text !== '')?.indent ?? 0;
  return lines
    .map(({ raw, text, indent }) =>
      text && margin > 0 ? ' '.repeat(Math.max(0, indent - margin)) + text : raw.trimEnd(),
    )
    .join('\n')
    .trimEnd()
    .replace(/(?:^|\n)[-*_]{3,}$/, '')
    .replace(/^\n+/, '')
    .trimEnd();
}

function fieldOf(line: Line): { name: string; value: string } | null {
  const marker = markerOf(line);
  if (line.code || marker?.box) return null;
  const [, name, value = ''] = FIELD.exec(withoutBold(marker?.text ?? line.text)) ?? [];
  return name ? { name, value: value.trim() } : null;
}

/** The list that follows a label with no value beside it. */
function itemsBelow(lines: Line[], index: number): Line[] {
  const label = lines[index] as Line;
  const least = label.indent + (markerOf(label) ? 1 : 0);
  const below = lines.slice(index + 1);
  const end = below.findIndex((line) => !markerOf(line) || line.indent < least || fieldOf(line) || markerOf(line)?.box);
  return end < 0 ? below : below.slice(0, end);
}

function withoutBold(text: string): string {
  return text.replace(/(`[^`]*`)|\*\*(?=[^\s/*])([^*]+)\*\*/g, '$1$2');
}
