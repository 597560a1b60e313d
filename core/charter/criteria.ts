import { errorAt } from '../config/problem.ts';
import type { Criterion } from './charter.ts';
import { isSetting, takeCheck } from './criterion-check.ts';
import { type Item, markerOf, topItems } from './items.ts';
import type { Line } from './lines.ts';
import { isPlaceholder } from './placeholder.ts';
import { readHeadings, type Section } from './sections.ts';

/** Scripts that put no space between words, and so none where a line wraps. */
const UNSPACED_WRAP =
  /(?<=[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}，])\n(?=[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}])/gu;

/** The criteria of one "Done criteria" section. It may be empty or say "none", but other prose alone is refused. */
export function readCriteria({ body }: Section, file: string): Omit<Criterion, 'id'>[] {
  const criteria = chooseItems(body, file).flatMap((item) => criterionOf(item, file) ?? []);
  const firstText = body.find(({ text }) => /\p{L}/u.test(text));
  if (criteria.length === 0 && firstText && !/^\W*(none|no criteria|n\/a|open.ended)\b/i.test(firstText.text)) {
    const remedy = 'Start each with "- [ ] ", or write "None" for an open-ended run.';
    throw errorAt(file, firstText.number, `"Done criteria" has text but no list of criteria. ${remedy}`);
  }
  return criteria;
}

/** Every box of a document, at any depth, as a criterion. What is nested under it is its own, but for other boxes. */
export function readBoxes(lines: Line[], file: string): Omit<Criterion, 'id'>[] {
  const headings = readHeadings(lines);
  const opening = lines.filter(({ number }) => number < (headings[0]?.line.number ?? Infinity));
  // Part by part, so that a "timeout:" in a list of notes is not given to a box above it.
  const parts = [opening, ...headings.map(({ body }) => body)].filter(hasBox);
  return parts.flatMap((part) =>
    everyBox(attachSettings(topItems(part), file), file).flatMap((item) => criterionOf(item, file) ?? []),
  );
}

function everyBox(items: Item[], file: string): Item[] {
  return items.flatMap((item) => {
    if (!hasBox(item.body)) return item.box ? [item] : [];
    // Beside the boxes under a box, a check is the outer one's.
    const inner = everyBox(item.box ? topItems(item.body) : attachSettings(topItems(item.body), file), file);
    const taken = new Set(inner.flatMap(({ line, body }) => [line, ...body]));
    return item.box ? [{ ...item, body: item.body.filter((line) => !taken.has(line)) }, ...inner] : inner;
  });
}

function hasBox(lines: Line[]): boolean {
  return lines.some((line) => markerOf(line)?.box);
}

function chooseItems(lines: Line[], file: string): Item[] {
  const items = attachSettings(topItems(lines), file);
  // A plain bullet with boxes under it is a group.
  const boxes = items.flatMap((item) => (item.box ? [item] : hasBox(item.body) ? chooseItems(item.body, file) : []));
  if (boxes.length > 0) return boxes;
  return items.filter(({ text }) => !/^(none|n\/a)\.?$/i.test(text));
}

/** A check that was not indented still belongs to the criterion above it. */
function attachSettings(items: Item[], file: string): Item[] {
  const owners: Item[] = [];
  for (const item of items) {
    const owner = owners.at(-1);
    if (!isSetting(item.line)) owners.push(item);
    else if (owner) owner.body.push(item.line, ...item.body);
    else
      throw errorAt(
        file,
        item.line.number,
        'this line belongs to no criterion. Put it under the criterion that it checks.',
      );
  }
  return owners;
}

function criterionOf(item: Item, file: string): Omit<Criterion, 'id'> | null {
  const line = item.line.number;
  const { check, rest } = takeCheck(item.body, file);
  const nested = rest.map((inner) => {
    const marker = markerOf(inner);
    return marker ? `- ${marker.text}` : inner.text;
  });
  const text = [item.text, ...nested]
    .join('\n')
    .replace(UNSPACED_WRAP, '')
    .replace(/\s+/g, ' ')
    .replaceAll('\\<!--', '<!--')
    .trim()
    .normalize();
  if (text === '' && !check) return null;
  if (text === '') throw errorAt(file, line, 'this criterion has a check but no text. Say what the check shows.');
  if (isPlaceholder(text))
    throw errorAt(file, line, 'this criterion is still the template. Replace it with what must be true, or remove it.');
  if (check && isPlaceholder(check.run)) {
    const at = item.body.find((inner) => !rest.includes(inner))?.number ?? line;
    throw errorAt(file, at, 'this check is still the template. Write a command in its place, or remove the line.');
  }
  const ticked = item.box === 'ticked' && !item.body.some((inner) => markerOf(inner)?.box === 'open');
  return { text, ticked, check, line };
}
