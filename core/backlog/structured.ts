// Task lists in JSON or YAML. Every loop has its own names for the same few fields, and agents that write these files
// invent more, so a field that is not known here goes into the description.
import { isSentence } from '../charter/criterion-check.ts';
import { errorAt } from '../config/problem.ts';
import { bareName, closestName } from '../config/spelling.ts';
import type { ParsedYaml, Path } from '../config/yaml.ts';
import { isMap } from '../is-map.ts';
import { oneLine, printable } from '../text.ts';
import { type Entry, isFinished, priorityOf, type TaskDocument } from './entry.ts';

/** Names as `bareName` gives them, the preferred one first. */
const LISTS = ['userstories', 'tasks', 'stories', 'features'];
const FIELDS = {
  id: ['id', 'taskid', 'storyid'],
  title: ['title', 'name', 'task', 'summary', 'story', 'description'],
  description: ['description', 'body'],
  checks: ['check', 'checks'],
  after: ['after', 'dependson', 'dependencies', 'depends', 'deps', 'blockedby'],
  done: ['passes', 'completed', 'done', 'passed', 'complete'],
  status: ['status', 'state'],
  priority: ['priority'],
  group: ['parallelgroup'],
};
/** A typo in one of these would silently lose a check or the order. */
const SPELLED = ['after', 'check', 'depends_on', 'parallel_group'];
/** Of the file as a whole: they steer another loop, and would mislead an agent here. */
const NOT_CONTEXT = ['branchname', 'branch', 'metadata', 'version', '$schema'];

interface Source extends ParsedYaml {
  file: string;
}

export function readStructured(parsed: ParsedYaml, file: string): TaskDocument {
  const source = { ...parsed, file };
  const [found, another] = findLists(parsed.value, []);
  if (!found) throw errorAt(file, 1, 'there are no tasks. Expected a list under "tasks" or "userStories".');
  const { list, path, beside } = found;
  if (another) {
    const cause = `here is a second list of tasks, after that on line ${parsed.lineOf(path)}.`;
    throw errorAt(file, parsed.lineOf(another.path), `${cause} Put the tasks to be run in one list.`);
  }
  if (isEmpty(list)) throw errorAt(file, parsed.lineOf(path), 'the list of tasks is empty. Add a task to it.');
  if (!Array.isArray(list)) {
    throw errorAt(file, parsed.lineOf(path), `expected a list of tasks under "${String(path.at(-1))}".`);
  }
  return {
    entries: list.map((item, index) => entryOf(item, [...path, index], source)),
    context: describe(beside.filter(([key]) => !NOT_CONTEXT.includes(bareName(key)))),
  };
}

type Field = [key: string, value: unknown];

/** The list may be the whole file, or lie under a wrapper such as "prd" or a tag's name. */
function findLists(value: unknown, path: Path): { list: unknown; path: Path; beside: Field[] }[] {
  if (Array.isArray(value) && path.length === 0) return [{ list: value, path, beside: [] }];
  if (!isMap(value) || path.length > 1) return [];
  const fields = Object.entries(value);
  const lists = named(fields, LISTS);
  const list = lists.find(([, items]) => !isEmpty(items)) ?? lists[0];
  if (!list) return fields.flatMap(([key, inner]) => findLists(inner, [...path, key]));
  return [{ list: list[1], path: [...path, list[0]], beside: fields.filter((field) => field !== list) }];
}

function entryOf(item: unknown, path: Path, { file, lineOf }: Source): Entry {
  const line = lineOf(path);
  if (!isMap(item) && typeof item !== 'string') throw errorAt(file, line, 'expected a task with a "title" here.');
  const fields = Object.entries(isMap(item) ? item : { title: item }).filter(([, value]) => !isEmpty(value));
  const lineAt = (key: string): number => lineOf([...path, key]);
  const refuse = (key: string, message: string): never => {
    throw errorAt(file, lineAt(key), `"${oneLine(key, 60)}" ${message}`);
  };
  const textOf = ([key, value]: Field): string =>
    typeof value === 'object' ? refuse(key, 'should be text, or a list of texts.') : printable(String(value)).trim();
  const first = (names: string[]): Field | undefined => named(fields, names)[0];
  const each = (names: string[]): Field[] =>
    named(fields, names).flatMap(([key, value]) => [value].flat().map((inner): Field => [key, inner ?? '']));

  const [id, title, priority, group] = [FIELDS.id, FIELDS.title, FIELDS.priority, FIELDS.group].map(first);
  const [heading = '', ...moreLines] = (title ? textOf(title) : '').split('\n');
  const read = named(fields, [...FIELDS.checks, ...FIELDS.after, ...FIELDS.done, ...FIELDS.status]);
  const rest = fields.filter((field) => ![id, title, priority, group, ...read].includes(field));
  for (const [key] of rest) {
    const meant = closestName(key, SPELLED);
    if (meant) refuse(key, `is not a known field. Did you mean "${meant}"?`);
  }
  if (group && !/^\d+$/.test(textOf(group))) refuse(group[0], 'should be a whole number.');
  const flags = each(FIELDS.done).map(
    (field) =>
      flagOf(textOf(field)) ?? refuse(field[0], `should be true or false, not "${oneLine(textOf(field), 40)}".`),
  );
  return {
    line,
    id: id ? textOf(id) : null,
    number: null,
    title: heading.trim(),
    description: [moreLines.join('\n').trim(), describe(rest)].filter(Boolean).join('\n\n'),
    checks: each(FIELDS.checks).map((field) => {
      const command = textOf(field).replace(/^`([^`]+)`$/, '$1');
      const unclear = command === '' || isSentence(command) || flagOf(command) === false;
      return unclear ? refuse(field[0], `should be a shell command, not "${oneLine(command, 60)}".`) : command;
    }),
    after: each(FIELDS.after).map(([key, value]) => ({
      line: lineAt(key),
      text: textOf([key, isMap(value) ? (value.id ?? value) : value]),
      prose: false,
    })),
    done: flags.length > 0 ? flags.includes(true) : each(FIELDS.status).some((field) => isFinished(textOf(field))),
    priority: priorityOf(priority ? textOf(priority) : ''),
    group: (group && Number(textOf(group))) || null,
  };
}

function named(fields: Field[], names: string[]): Field[] {
  return names.flatMap((name) => fields.filter(([key]) => bareName(key) === name));
}

function flagOf(text: string): boolean | null {
  if (/^(true|yes|y|on|1|x|\d{4}-\d\d-\d\d.*)$/i.test(text) || isFinished(text)) return true;
  return /^(false|no|n|off|0|pending|todo|blocked|partial)$/i.test(text) ? false : null;
}

function isEmpty(value: unknown): boolean {
  return (
    value === undefined ||
    value === null ||
    (typeof value === 'object' ? Object.keys(value) : `${value}`.trim()).length === 0
  );
}

/** As Markdown: the description first, then each other field under its name. */
function describe(fields: Field[]): string {
  const filled = fields.filter(([, value]) => !isEmpty(value));
  const lead = named(filled, FIELDS.description).filter(([, value]) => typeof value === 'string');
  const others = filled.filter((field) => !lead.includes(field)).map((field) => fieldText(field, ''));
  return printable([...lead.map(([, value]) => String(value).trim()), ...others].join('\n\n'));
}

function fieldText([key, value]: Field, indent: string): string {
  const words = key.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
  const label = `${words.charAt(0).toUpperCase()}${words.slice(1)}:`;
  return `${label}${typeof value === 'object' ? `\n${indent}` : ' '}${valueText(value, indent)}`;
}

function valueText(value: unknown, indent: string): string {
  if (typeof value !== 'object' || value === null) return String(value).trim().replaceAll('\n', `\n${indent}`);
  const inner = `${indent}  `;
  const fieldsOf = (map: object): string[] =>
    Object.entries(map).flatMap((field) => (isEmpty(field[1]) ? [] : fieldText(field, inner)));
  const items = Array.isArray(value)
    ? value.map((item) => (isMap(item) ? fieldsOf(item).join(`\n${inner}`) : valueText(item, inner)))
    : fieldsOf(value);
  return items.map((item) => `- ${item}`).join(`\n${indent}`);
}
