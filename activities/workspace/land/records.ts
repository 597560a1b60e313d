// After a formatter and a squash, neither patch ids nor ancestry tell what the base has. So each landing leaves a
// record: a commit under the run's `landing` ref, with JSON for a message and the tree as it was before the hooks.

import * as z from 'zod/mini';
import { flagOrFalse, listOf } from '../../../core/fields.ts';
import { FORMAT_VERSION } from '../../../core/stored.ts';
import { parseStored } from '../../store/stored-file.ts';
import { fields, git, literal } from '../git/command.ts';
import { branchRef, descends, resolveCommit, runRef } from '../git/refs.ts';
import { diffTrees, pathsOf, treeOf } from '../git/trees.ts';
import { mergeChange, scratchCommit } from './merge-trees.ts';

const text = z.string();
const recordSchema = z.object({
  /** How many records there are, with this one. */
  count: z.number(),
  branch: text,
  tip: text,
  /** The base's name, and the commit of it that the branch has. */
  base: text,
  onto: text,
  /** The run's commit, when nothing of its product was left out. */
  whole: z.nullable(text),
  /** The keys of the units that the base had, that the branch adds, and that it takes out of the base. */
  inBase: listOf(text),
  adds: listOf(text),
  removes: listOf(text),
  commits: listOf(z.object({ iterations: z.array(z.number()), commit: text, subject: text })),
  squash: flagOrFalse,
  withMemory: flagOrFalse,
  verified: flagOrFalse,
  state: z.enum(['local', 'pushed', 'merged', 'closed']),
});
export type NewRecord = Omit<z.infer<typeof recordSchema>, 'count'> & { rawTree: string };
export type LandingRecord = NewRecord & { id: string; count: number };

const RECORDS_READ = 100;
const COMMITS_SEARCHED = 100;

/** The latest records, oldest first. */
export async function readRecords(root: string, run: string): Promise<LandingRecord[]> {
  const ref = runRef(run, 'landing');
  if (!(await resolveCommit(root, ref))) return [];
  const format = '--format=%H %T %B';
  const log = await git(root, ['log', '-z', '--no-notes', '--first-parent', `-${RECORDS_READ}`, format, ref, '--']);
  const records: LandingRecord[] = [];
  for (const entry of fields(log)) {
    const [, id = '', rawTree = '', json = ''] = /^(\w+) (\w+) .*\n\n([\s\S]*)$/.exec(entry) ?? [];
    const record = { ...parseStored(ref, json, recordSchema), id, rawTree };
    records.unshift(record);
    if (record.count === 1) break;
  }
  return records;
}

/** Adds a record, and with `move` sets its branch too: both or neither, and only if nobody has moved either. */
export async function writeRecord(
  root: string,
  run: string,
  last: LandingRecord | undefined,
  { rawTree, ...fresh }: NewRecord,
  move?: { from: string | null },
): Promise<void> {
  const record = recordSchema.parse({ ...fresh, count: (last?.count ?? 0) + 1 });
  const message = `Landing of ${run}\n\n${JSON.stringify({ version: FORMAT_VERSION, ...record })}\n`;
  const id = await scratchCommit(root, rawTree, [...(last ? [last.id] : []), record.tip], message);
  const none = '0'.repeat(id.length);
  const updates = [
    `update ${runRef(run, 'landing')} ${id} ${last?.id ?? none}\n`,
    move ? `update ${branchRef(record.branch)} ${record.tip} ${move.from ?? none}\n` : '',
  ];
  await git(root, ['update-ref', '-m', 'ouroboros land', '--stdin'], { input: updates.join('') });
}

/**
 * Says what became of the latest landing branch. From `pushed` on it only grows; after `merged` or `closed` the next
 * landing has a new name. Safe to repeat, and does nothing for a branch that is no longer the latest.
 */
export async function markLanding(
  root: string,
  run: string,
  branch: string,
  state: 'pushed' | 'merged' | 'closed',
): Promise<void> {
  const last = (await readRecords(root, run)).at(-1);
  if (last?.branch === branch && last.state !== state) await writeRecord(root, run, last, { ...last, state });
}

/** The keys of the units that `onto` has through earlier landings, and whether it has all of the last one. */
export async function findLanded(
  root: string,
  records: LandingRecord[],
  onto: string,
): Promise<{ inBase: Set<string>; hasLast: boolean }> {
  const last = records.at(-1);
  const known = last && (await descends(root, onto, last.onto)) ? last : null;
  const inBase = new Set(known?.inBase);
  let hasLast = false;
  for (const record of records) {
    const { adds, removes } = record;
    const isNews = adds.some((key) => !inBase.has(key)) || removes.some((key) => inBase.has(key));
    if (!isNews && record !== last) continue;
    // The last landing has looked at all that came before its own base.
    const isMerged = record === last && record.state === 'merged';
    if (!isMerged && !(await isIn(root, record, onto, known?.onto ?? record.onto))) continue;
    for (const key of adds) inBase.add(key);
    for (const key of removes) inBase.delete(key);
    hasLast = record === last;
  }
  return { inBase, hasLast };
}

/** After a squash or a rebase, one of the base's commits has the landing's change, whatever later ones did to it. */
async function isIn(root: string, record: LandingRecord, onto: string, since: string): Promise<boolean> {
  if (onto === since) return record.tip === onto;
  if (await descends(root, onto, record.tip)) return true;
  const paths = pathsOf(await diffTrees(root, record.onto, record.tip));
  if (paths.length === 0) return false;
  const listing = ['rev-list', '--reverse', onto, `^${since}`, `^${record.onto}`, '--'];
  const touching = fields(await git(root, [...listing, ...paths.slice(0, 200).map(literal)]), '\n');
  for (const commit of touching.length > 0 ? new Set([onto, ...touching.slice(0, COMMITS_SEARCHED)]) : []) {
    const tree = await treeOf(root, commit);
    const merged = await mergeChange(root, tree, record.onto, record.tip);
    if (merged.conflicts.length === 0 && merged.tree === tree) return true;
  }
  return false;
}
