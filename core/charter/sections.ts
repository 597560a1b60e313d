import { errorAt } from '../config/problem.ts';
import { closestName } from '../config/spelling.ts';
import { oneLine } from '../text.ts';
import { markerOf } from './items.ts';
import type { Line } from './lines.ts';

const NAMES = [
  'Mission',
  'Done criteria',
  'Horizon ladder',
  'Constraints',
  'Question policy',
  'Exhaustion policy',
  'Quality bar',
] as const;
export type SectionName = (typeof NAMES)[number];

export interface Heading {
  line: Line;
  /** 1 to 6, or `LABEL`. */
  level: number;
  text: string;
  /** In lower case, without numbering, decoration or anything after a colon, dash or bracket. */
  name: string;
  /** The lines up to the next heading. */
  body: Line[];
}

export interface Section {
  line: number;
  body: Line[];
}

/** The level of a line such as "**Mission**" or "Mission:", which heads a section when no true heading does. */
const LABEL = 7;

/** Other headings that users give the criteria. */
const CRITERIA_SYNONYMS = /criteri|^done$|^done when|^when .*done$|definition of done/;

export function readHeadings(lines: Line[]): Heading[] {
  const headings: Heading[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as Line;
    const underline = underlineLevel(lines, index);
    const [level, text] = underline ? [underline, line.text] : (hashHeading(line) ?? labelHeading(line) ?? []);
    if (level && text) headings.push({ line, level, text, name: nameOf(text), body: [] });
    else headings.at(-1)?.body.push(line);
    if (underline) index++;
  }
  return headings;
}

/** Every section of that name, with its subsections. Throws if there is only a misspelled one. */
export function findSections(headings: Heading[], title: SectionName, file: string): Section[] {
  const name = title.toLowerCase();
  const real = headings.filter(({ level }) => level < LABEL);
  const candidates = [
    real.filter((heading) => heading.name === name),
    real.filter((heading) => `${heading.name} `.startsWith(`${name.replace(/ policy$/, '')} `)).slice(-1),
    headings.filter((heading) => heading.name === name),
  ];
  const found = candidates.find((list) => list.length > 0);
  if (found) return found.map((heading) => sectionAt(heading, headings));
  const close = real.find(
    (heading) =>
      closestName(heading.name, [name]) || (title === 'Done criteria' && CRITERIA_SYNONYMS.test(heading.name)),
  );
  if (close)
    throw errorAt(file, close.line.number, `unknown heading "${oneLine(close.text, 60)}". Did you mean "${title}"?`);
  return [];
}

export function isSection({ name }: Pick<Heading, 'name'>): boolean {
  return NAMES.some((title) => title.toLowerCase() === name);
}

function sectionAt(heading: Heading, headings: Heading[]): Section {
  const beside = /[:：]\W*?\s(.+)$/.exec(heading.text)?.[1];
  const first = beside ? [{ ...heading.line, raw: beside, text: beside }] : [];
  const parts = [first, heading.body];
  for (let index = headings.indexOf(heading) + 1; index < headings.length; index++) {
    const next = headings[index] as Heading;
    if (next.level <= heading.level || (next.level < LABEL && isSection(next))) break;
    parts.push([next.line], next.body);
  }
  return { line: heading.line.number, body: parts.flat() };
}

function hashHeading({ text, code }: Line): [number, string] | null {
  const [, hashes, space, rest = ''] = (!code && /^(#{1,6})(\s*)([^#\s].*)$/.exec(text)) || [];
  if (!hashes || (!space && !isSection({ name: nameOf(rest) }))) return null;
  return [hashes.length, rest.replace(/\s#+$/, '').trim()];
}

function labelHeading(line: Line): [number, string] | null {
  if (line.code || line.indent > 0 || markerOf(line)) return null;
  const alone = /^[*_]*[\p{L} ]+[*_]*($|[:：])/u.test(line.text) && isSection({ name: nameOf(line.text) });
  return alone || /^\*\*[^*]+\*\*:?$/.test(line.text) ? [LABEL, line.text] : null;
}

/** Only a short line after a blank one is an underlined heading. Under a sentence, dashes are a rule. */
function underlineLevel(lines: Line[], index: number): number | null {
  const [above, line, below] = [lines[index - 1], lines[index], lines[index + 1]];
  if (!line?.text || line.code || !/^(={2,}|-{2,})$/.test(below?.text ?? '') || hashHeading(line)) return null;
  const alone = !above?.text && !markerOf(line) && line.indent < 2 && !/[.!?]$/.test(line.text);
  if (!alone && !isSection({ name: nameOf(line.text) })) return null;
  return below?.text.startsWith('=') ? 1 : 2;
}

function nameOf(text: string): string {
  const [head = ''] = text
    .slice(0, 200)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^\P{L}+/u, '')
    .split(/[:({[—–]| - /);
  return (head.match(/\p{L}+/gu) ?? []).join(' ');
}
