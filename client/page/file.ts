import { writeFile } from 'node:fs/promises';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import type { FoundRun } from '../runs/find.ts';
import type { Archive } from './data.ts';
import { pageDocument } from './document.ts';
import { detailOf } from './model/detail.ts';
import { openReader, type Reading } from './reader.ts';

/** Writes the run's page as it stands, as one file that needs no server and fetches nothing. */
export async function writePageFile(run: FoundRun, file: string): Promise<void> {
  const reader = openReader(run);
  try {
    const reading = await reader.read();
    const { html } = pageDocument({ tags: [], parts: reading.parts, archive: await archiveOf(reading) });
    await writeFile(file, html).catch((error) => {
      if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'EROFS')) throw error;
      throw new UsageError(`Cannot write the page (${messageOf(error)}). Name a file in a folder you can write to.`);
    });
  } finally {
    await reader.close();
  }
}

/** In characters of JSON. Each diff also costs a call to git, so their number is bounded too. */
const BUDGET = { details: 2_000_000, records: 2_000_000, diffs: 2_000_000 };
const DIFFS = 200;
const DIFF_CHARS = 40_000;

/** The data behind the rows of a saved page: the newest details, records and diffs that fit the budget. */
async function archiveOf({ view, repository }: Reading): Promise<Archive> {
  const iterations = view.iterations.toReversed();
  const changed = iterations.filter(({ work }) => work && work.fileCount > 0);
  const ids = 'records' in repository.memory ? repository.memory.records.map(({ id }) => id).toReversed() : [];
  const recordIds = [...new Set([...iterations.flatMap(({ record }) => record?.id ?? []), ...ids])];

  const details = await withinBudget(BUDGET.details, iterations, (iteration) => [iteration.n, detailOf(iteration)]);
  const records = await withinBudget(BUDGET.records, recordIds, (id) => [id, repository.record(id)]);
  const diffs = await withinBudget(BUDGET.diffs, changed.slice(0, DIFFS), async ({ n, work }) => [
    n,
    await repository.diff(work, DIFF_CHARS),
  ]);

  const cut = [
    share(diffs, changed.length, 'diff'),
    share(records, recordIds.length, 'record'),
    share(details, iterations.length, "iteration's details", "iterations' details"),
  ].flat();
  const list = new Intl.ListFormat('en').format(cut);
  const note = cut.length > 0 ? `To stay small, this file holds ${list}. "ouroboros view" shows them all.` : null;
  return { details, records, diffs, note };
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
