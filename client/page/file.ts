import { writeFile } from 'node:fs/promises';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { FoundRun } from '../runs/find.ts';
import type { Archive, Parts, TaskRow } from './data.ts';
import { pageDocument } from './document.ts';
import { detailOf } from './model/detail.ts';
import { openReader, type Reading } from './reader.ts';
import { taskRun } from './task-readers.ts';

/** In characters of JSON. Each diff also costs a call to git, and each task several, so their numbers are bounded too. */
const BUDGET = { each: 2_000_000, eachInTask: 150_000, tasks: 6_000_000 };
const DIFFS = 200;
const TASKS = 100;
const DIFF_CHARS = 100_000;
const CHANGE_CHARS = 1_000_000;

type Saved = Archive['tasks'][string];

/** Writes the run's page as it stands, as one file that needs no server and fetches nothing. */
export async function writePageFile(run: FoundRun, file: string): Promise<void> {
  const { html } = pageDocument({ tags: [], ...(await save(run, false)), access: null });
  await writeFile(file, html).catch((error) => {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'EROFS')) throw error;
    throw new UsageError(`Cannot write the page (${messageOf(error)}). Name a file in a folder you can write to.`);
  });
}

async function save(run: FoundRun, isTask: boolean): Promise<Saved> {
  const reader = openReader(run);
  try {
    const reading = await reader.read();
    const { cut, ...stored } = await behindRows(reading, isTask ? BUDGET.eachInTask : BUDGET.each);
    const change = isTask
      ? { missing: 'A task lands with its backlog.' }
      : await reader.change({ chars: CHANGE_CHARS });
    const started = run.launch ? reading.parts.tasks.rows.filter((row) => row.started) : [];
    const tasks = await saveTasks(run, started.slice(0, TASKS));
    const count = Object.keys(tasks).length;
    if (count < started.length) cut.push(`the runs of ${count} of ${plural(started.length, 'task')}`);
    const list = new Intl.ListFormat('en').format(cut);
    const note = cut.length > 0 ? `To stay small, this file holds ${list}. "ouroboros view" shows them all.` : null;
    return { parts: withoutFolder(reading), archive: { ...stored, change, tasks, note } };
  } finally {
    await reader.close();
  }
}

async function saveTasks(backlog: FoundRun, rows: TaskRow[]): Promise<Archive['tasks']> {
  const found = await Promise.all(
    rows.map(({ id }) =>
      taskRun(backlog, id).then(
        (run) => [{ id, run }],
        () => [],
      ),
    ),
  );
  return withinBudget(BUDGET.tasks, found.flat(), async ({ id, run }) => [id, await save(run, true)]);
}

/** The file may be passed on, so it names the checkout without its path. */
function withoutFolder({ view, parts }: Reading): Parts {
  return {
    ...parts,
    overview: { ...parts.overview, folder: `the run's checkout of ${view.repository} on ${view.host}` },
  };
}

/** The data behind the rows of a saved page: the newest details, records and diffs that fit the budget. */
async function behindRows(
  { view, repository }: Reading,
  budget: number,
): Promise<Pick<Archive, 'details' | 'records' | 'diffs'> & { cut: string[] }> {
  const iterations = view.iterations.toReversed();
  const changed = iterations.filter(({ work }) => work && work.fileCount > 0);
  const ids = 'records' in repository.memory ? repository.memory.records.map(({ id }) => id).toReversed() : [];
  const recordIds = [...new Set([...iterations.flatMap(({ record }) => record?.id ?? []), ...ids])];

  const details = await withinBudget(budget, iterations, (iteration) => [iteration.n, detailOf(view, iteration)]);
  const records = await withinBudget(budget, recordIds, (id) => [id, repository.record(id)]);
  const diffs = await withinBudget(budget, changed.slice(0, DIFFS), async ({ n, work }) => [
    n,
    await repository.diff(work, { chars: DIFF_CHARS }),
  ]);

  const cut = [
    share(diffs, changed.length, 'diff'),
    share(records, recordIds.length, 'record'),
    share(details, iterations.length, "iteration's details", "iterations' details"),
  ].flat();
  return { details, records, diffs, cut };
}

type Entry<Value> = [key: string | number, value: Value];

async function withinBudget<Item, Value>(
  budget: number,
  items: Item[],
  load: (item: Item) => Entry<Value> | Promise<Entry<Value>>,
): Promise<Record<string, Value>> {
  const kept: Record<string, Value> = {};
  let left = budget;
  for (const item of items) {
    const [key, value] = await load(item);
    left -= JSON.stringify(value).length;
    if (left < 0) break;
    kept[key] = value;
  }
  return kept;
}

function share(kept: object, total: number, noun: string, many?: string): string[] {
  const count = Object.keys(kept).length;
  return count < total ? [`the newest ${count} of ${plural(total, noun, many)}`] : [];
}
