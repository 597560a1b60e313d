// Finds the tasks of a Markdown file: its top-level boxes, or its headings.
import { type Item, markerOf, topItems } from '../charter/items.ts';
import { type Line, lineAt, readLines } from '../charter/lines.ts';
import { type Heading, readHeadings } from '../charter/sections.ts';
import { refuseConflict } from '../config/clean-text.ts';
import { errorAt } from '../config/problem.ts';
import type { Entry, TaskDocument } from './entry.ts';
import { isTaskSetting, markdownEntry, readTitle, textOf } from './markdown-task.ts';

/** Numbered like tasks in a requirements document, but they are requirements, risks, decisions or groups of tasks. */
const NOT_A_TASK = /^(N?FR|AC|REQ|BR|TR|SC|TC|ADR|RISK|R|Q|OQ|G|D|EPIC|EP|PRD|RFC|PHASE|M)-/;
const TASKS = /^((implementation|open|remaining) )?(tasks|task list|user stories|stories|backlog|to ?dos?|tickets)$/;
const BACKGROUND =
  /^(overview|introduction|background|context|summary|about|(non )?goals?|notes?|constraints|conventions|rules|references|out of scope|open questions|success metrics|((non )?functional )?requirements|(technical|design) (considerations|notes)|(table of )?contents)$/;
const FINISHED = /^(done|completed?|finished|archived?)( tasks)?$/;
const CRITERIA = /^\W*(acceptance( criteria)?|done when|definition of done)\W*$/i;

interface Section {
  heading: Heading;
  parent: Section | undefined;
  /** The heading's line and all that is under it, as indexes into the file's lines. */
  start: number;
  end: number;
}

/** A task, and the lines that it takes up. */
type Found = { entry: Entry; lines: Line[] };

export function readMarkdown(text: string, file: string): TaskDocument {
  const lines = readLines(text, file);
  refuseConflict(
    lines.filter(({ code }) => !code),
    file,
  );
  const sections = sectionsOf(lines);
  const headed = taskSections(sections, lines);
  const found =
    headed.length > 0 ? headed.map((section) => headingTask(section, lines, file)) : boxTasks(sections, lines, file);
  const taken = new Set(found.flatMap((task) => task.lines));
  const rest = lines.filter((line) => !taken.has(line));
  if (found.length === 0) {
    const first = rest.find((line) => markerOf(line)) ?? rest.find((line) => line.text !== '');
    throw errorAt(
      file,
      first?.number ?? 1,
      'there are no tasks. Start each with "- [ ] ", or give each a "## " heading.',
    );
  }
  const stray = rest.find((line) => isTaskSetting(line) && markerOf(line));
  if (stray) throw errorAt(file, stray.number, 'this line belongs to no task. Put it under the task that it is for.');
  return { entries: found.map(({ entry }) => entry), context: contextOf(rest) };
}

function sectionsOf(lines: Line[]): Section[] {
  const indexOf = new Map(lines.map((line, index) => [line, index]));
  const sections: Section[] = [];
  // A heading that is indented under a box is a part of that task.
  for (const heading of readHeadings(lines).filter(({ level, line }) => level <= 6 && line.indent < 2)) {
    const start = indexOf.get(heading.line) ?? 0;
    let parent = sections.at(-1);
    for (; parent && parent.heading.level >= heading.level; parent = parent.parent) parent.end = start;
    sections.push({ heading, parent, start, end: lines.length });
  }
  return sections;
}

/** The sections that are tasks. None, if the boxes are. */
function taskSections(sections: Section[], lines: Line[]): Section[] {
  const outermost = (chosen: Section[]): Section[] => {
    const all = new Set(chosen);
    return chosen.filter((section) => !ancestorsOf(section).some((ancestor) => all.has(ancestor)));
  };
  const title = sections.filter(({ heading }) => heading.level === 1).length === 1 ? sections[0] : undefined;
  const candidates = sections.filter((section) => section !== title || section.heading.level > 1);
  const labelled = outermost(candidates.filter(({ heading }) => isLabelled(heading)));
  if (labelled.length > 0) return labelled;

  const lists = candidates.filter(({ heading }) => TASKS.test(heading.name) || FINISHED.test(heading.name));
  const plain = outermost(
    candidates.filter((section) => {
      const around = ancestorsOf(section).filter((ancestor) => ancestor !== title);
      if (lists.includes(section) || [section, ...around].some(({ heading }) => BACKGROUND.test(heading.name)))
        return false;
      return (
        !lists.some(({ heading }) => TASKS.test(heading.name)) || around.some((ancestor) => lists.includes(ancestor))
      );
    }),
  );
  const withBoxes = plain.filter(({ start, end }) => lines.slice(start, end).some(isBox));
  const boxCount = (part: Line[]): number => part.filter(isBox).length;
  const allInside = boxCount(withBoxes.flatMap(({ start, end }) => lines.slice(start, end))) === boxCount(lines);
  return allInside && withBoxes.every((section) => boxesDescribe(lines.slice(section.start + 1, section.end)))
    ? plain
    : [];
}

function isLabelled({ text, line }: Heading): boolean {
  const box = markerOf(lineAt(line.number, text, null));
  if (box?.box && !/^\p{Extended_Pictographic}/u.test(text)) return true;
  const { id, number } = readTitle(text);
  return id ? !NOT_A_TASK.test(id) : number !== null && /^\W*(task|story|user story|ticket)/i.test(text);
}

/** Whether the boxes under a heading are its criteria or steps: it says so, or has a check of its own above them. */
function boxesDescribe(body: Line[]): boolean {
  return body.slice(0, body.findIndex(isBox)).some((line) => CRITERIA.test(line.text) || isTaskSetting(line));
}

function headingTask(section: Section, lines: Line[], file: string): Found {
  const { heading, start, end } = section;
  const own = lines.slice(start, end);
  const body = own.slice(heading.line.text.startsWith('#') ? 1 : 2);
  const marker = markerOf(lineAt(0, heading.text, null));
  const box = marker?.box ?? null;
  const entry = markdownEntry(
    { line: heading.line.number, text: marker?.box ? marker.text : heading.text, body, box },
    file,
  );
  const isArchived = !box && ancestorsOf(section).some((ancestor) => FINISHED.test(ancestor.heading.name));
  return { entry: { ...entry, done: entry.done || isArchived }, lines: own };
}

function boxTasks(sections: Section[], lines: Line[], file: string): Found[] {
  const starts = [0, ...sections.map(({ start }) => start)];
  const parts = starts.map((start, index) => {
    const section = sections[index - 1];
    const headings = section ? [...ancestorsOf(section).toReversed(), section] : [];
    const under = headings.filter(({ heading }) => heading.level > 1 && !TASKS.test(heading.name));
    const part = lines.slice(start, starts[index + 1]);
    return boxesIn(
      part,
      under.map(({ heading }) => heading.text),
      file,
    );
  });
  markParallel(parts.map((part) => part.map(({ entry }) => entry)));
  return parts.flat();
}

/** `under` names the headings and plain bullets above. A bullet with boxes nested in it only groups them. */
function boxesIn(lines: Line[], under: string[], file: string): Found[] {
  const items: Item[] = [];
  for (const item of topItems(lines)) {
    const owner = items.at(-1);
    // A setting that was not indented still belongs to the task above it.
    if (owner?.box && isTaskSetting(item.line)) owner.body.push(item.line, ...item.body);
    else items.push(item);
  }
  return items.flatMap((item) => {
    if (!item.box) return item.body.some(isBox) ? boxesIn(item.body, [...under, item.text], file) : [];
    const own = [item.line, ...item.body];
    if (item.text === '' && item.body.every(({ text }) => text === '')) return [];
    const wrapped = wrappedLines(item);
    const text = [item.text, ...wrapped.map((line) => line.text)].join(' ');
    const body = item.body.slice(wrapped.length);
    const entry = markdownEntry({ line: item.line.number, text, body, box: item.box }, file);
    const place = under.length > 0 ? `Listed under: ${under.join(' > ')}` : '';
    return { entry: { ...entry, description: [entry.description, place].filter(Boolean).join('\n\n') }, lines: own };
  });
}

/** The lines that go on with a long title's sentence. Wrapping it must not change its id. */
function wrappedLines({ line, body }: Item): Line[] {
  const end = body.findIndex((next, index) => {
    const above = (body[index - 1] ?? line).text;
    const goesOn = above.length >= 60 && !/[.!?:]$/.test(above) && /^[\p{Ll}`(]/u.test(next.text);
    return !goesOn || next.code || markerOf(next) || /^[\w ]{1,20}:\s/.test(next.text);
  });
  return end < 0 ? body : body.slice(0, end);
}

/** Spec Kit runs tasks in order, but for neighbours that are marked "[P]". */
function markParallel(parts: Entry[][]): void {
  const isParallel = (entry?: Entry): boolean => Boolean(entry?.id && entry.title.startsWith('[P]'));
  if (!parts.flat().some(isParallel)) return;
  let group = 0;
  for (const entries of parts) {
    const marks = entries.map(isParallel);
    for (const [index, entry] of entries.entries()) {
      entry.group = marks[index] && marks[index - 1] ? group : ++group;
      entry.title = entry.title.replace(/^\[P\]\s*/, '');
    }
  }
}

/** The text around the tasks, without the headings that have none left under them. */
function contextOf(lines: Line[]): string {
  const headings = readHeadings(lines);
  const says = (part: Line[]): boolean => part.some((line) => /[\p{L}\p{N}]/u.test(line.text));
  const first = headings[0]?.line.number ?? Infinity;
  const opening = lines.filter(({ number }) => number < first);
  const parts = headings.flatMap(({ line, body }) => (says(body) ? [[line, ...body]] : []));
  return [opening, ...parts].filter(says).map(textOf).join('\n\n');
}

function ancestorsOf({ parent }: Section): Section[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

function isBox(line: Line): boolean {
  return Boolean(markerOf(line)?.box);
}
