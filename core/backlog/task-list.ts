// Turns what a file lists into tasks: gives ids, works out the order, and refuses a list that could not be finished.
import { errorAt } from '../config/problem.ts';
import { clip, oneLine } from '../text.ts';
import type { Entry, TaskDocument } from './entry.ts';
import { idFromTitle, safeId } from './ids.ts';
import { type NamedEntry, referenceResolver } from './references.ts';
import { MAX_TASKS, type Task } from './task.ts';

const MAX_TITLE_LENGTH = 200;
/** A task becomes a charter, and has to fit in one. */
const MAX_TASK_BYTES = 100 * 1024;
/** Every task carries a copy. */
const MAX_CONTEXT_LENGTH = 4000;
/** Two groups of a thousand tasks would make a million. */
const MAX_DEPENDENCIES = 250_000;

type Dependencies = Map<NamedEntry, Set<NamedEntry>>;

export function toTasks(document: TaskDocument, file: string): Task[] {
  const extra = document.entries[MAX_TASKS];
  if (extra) {
    const cause = `a backlog holds up to ${MAX_TASKS} tasks, and this is the first of ${document.entries.length - MAX_TASKS} more.`;
    throw errorAt(file, extra.line, `${cause} Split the file.`);
  }
  const entries = withIds(document.entries, file);
  const dependencies = dependenciesOf(entries, file);
  refuseCycle(dependencies, file);
  return entries
    .toSorted((a, b) => a.priority - b.priority)
    .map((entry) => ({
      id: entry.id,
      title: oneLine(entry.title, MAX_TITLE_LENGTH),
      description: descriptionOf(entry, document.context, file),
      checks: entry.checks,
      after: [...(dependencies.get(entry) ?? [])].map(({ id }) => id),
      done: entry.done,
      issue: null,
    }));
}

function withIds(entries: Entry[], file: string): NamedEntry[] {
  // Without regard to case, which some file systems ignore.
  const named = new Map<string, NamedEntry>();
  for (const entry of entries) {
    if (entry.title === '') throw errorAt(file, entry.line, 'this task has no title. Say what is to be done.');
    const id = entry.id === null ? idFromTitle(entry.title) : safeId(entry.id);
    const first = named.get(id.toLowerCase());
    if (!first) named.set(id.toLowerCase(), { ...entry, id });
    else if (entry.id !== null || !(first.done && entry.done)) {
      const remedy = entry.id === null ? 'Reword one title, or give one task an "id:".' : 'Change one of the two.';
      throw errorAt(file, entry.line, `the id "${id}" is already that of the task on line ${first.line}. ${remedy}`);
    }
  }
  return [...named.values()];
}

/** A task that is done waits for nothing, so it may name tasks that have since been removed. */
function dependenciesOf(entries: NamedEntry[], file: string): Dependencies {
  const resolve = referenceResolver(entries, file);
  const open = entries.filter(({ done }) => !done);
  const stages = stagesOf(open);
  const before = new Map(stages.flatMap((stage, index) => stage.map((entry) => [entry, stages[index - 1] ?? []])));
  let total = 0;
  return new Map(
    open.map((entry) => {
      const after = new Set([...entry.after.flatMap(resolve), ...(before.get(entry) ?? [])]);
      total += after.size;
      if (total <= MAX_DEPENDENCIES) return [entry, after];
      const cause = `the tasks up to this one have over ${MAX_DEPENDENCIES} dependencies, one on each task of the group before.`;
      throw errorAt(file, entry.line, `${cause} Run the groups as separate files.`);
    }),
  );
}

/** The groups by their numbers. Beside groups, a task that is in none runs alone, after the groups above it. */
function stagesOf(entries: NamedEntry[]): NamedEntry[][] {
  if (entries.every(({ group }) => group === null)) return [];
  const stages: { rank: number; members: NamedEntry[] }[] = [];
  const groups = new Map<number, NamedEntry[]>();
  let highest = 0;
  for (const entry of entries) {
    const { group } = entry;
    highest = Math.max(highest, group ?? 0);
    const members = (group !== null && groups.get(group)) || [];
    if (members.push(entry) > 1) continue;
    if (group !== null) groups.set(group, members);
    stages.push({ rank: group ?? highest, members });
  }
  return stages.toSorted((a, b) => a.rank - b.rank).map(({ members }) => members);
}

/** Depth first, with a stack of its own, since a chain can be as long as the list. */
function refuseCycle(dependencies: Dependencies, file: string): void {
  const cleared = new Set<NamedEntry>();
  const path = new Map<NamedEntry, Iterator<NamedEntry, undefined>>();
  const stack: NamedEntry[] = [];
  const enter = (entry: NamedEntry): void => {
    if (path.has(entry)) throw cycleError(entry, stack.slice(stack.indexOf(entry) + 1), file);
    if (cleared.has(entry)) return;
    path.set(entry, (dependencies.get(entry) ?? []).values());
    stack.push(entry);
  };
  for (const start of dependencies.keys()) {
    enter(start);
    for (let entry = stack.at(-1); entry; entry = stack.at(-1)) {
      const next = path.get(entry)?.next().value;
      if (next) enter(next);
      else {
        cleared.add(entry);
        path.delete(entry);
        stack.pop();
      }
    }
  }
}

function cycleError(first: NamedEntry, others: NamedEntry[], file: string): Error {
  const line = first.after[0]?.line ?? first.line;
  if (others.length === 0)
    return errorAt(file, line, `"${first.id}" comes after itself, which is a cycle. Remove that.`);
  const ids = others.map(({ id }) => id);
  const shown = ids.length > 6 ? [...ids.slice(0, 5), `${ids.length - 5} more`] : ids;
  const cycle = [first.id, ...shown, first.id].join(' after ');
  return errorAt(file, line, `these tasks wait for each other in a cycle: ${cycle}. Remove one dependency.`);
}

function descriptionOf({ title, description, checks, done, line }: Entry, context: string, file: string): string {
  if (done) return '';
  const own = [title.length > MAX_TITLE_LENGTH ? title : '', description].filter(Boolean);
  if (new TextEncoder().encode([...own, ...checks].join('')).length > MAX_TASK_BYTES) {
    throw errorAt(
      file,
      line,
      `this task is over ${MAX_TASK_BYTES / 1024} KB. Move the details to files that it names.`,
    );
  }
  const background =
    context && `Background, from the list that holds this task:\n\n${clip(context, MAX_CONTEXT_LENGTH)}`;
  return [...own, background].filter(Boolean).join('\n\n');
}
