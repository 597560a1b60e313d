import { fields, git, literal } from '../git/command.ts';
import { changedAfter } from '../git/file-clock.ts';
import { statOf } from '../git/file-names.ts';
import { listPaths } from '../git/paths.ts';
import { readStatus, type Status } from '../git/status.ts';
import { type Change, pathsOf } from '../git/trees.ts';
import { writeChanges } from '../git/working-tree.ts';
import { addNote, expectedTree, type Transaction } from '../transaction/transaction.ts';

const MAX_PATHSPECS = 200;

/**
 * The checkout's status, after writing again the files that a power cut emptied. An edit sets a file's ctime, so one
 * that is empty now, and has not changed since the loop saw content in it, was emptied by nobody.
 */
export async function readRepairedStatus(tx: Transaction): Promise<Status> {
  const { dir, ledger, checkout } = tx;
  const status = await readStatus(dir, checkout.charterPath);
  const isEdited = changedAfter(dir, ledger.scannedAt);
  const isSuspect = (path: string): boolean => statOf(dir, path)?.size === 0 && !isEdited(path);
  const suspects = new Set(status.branch === ledger.branch ? pathsOf(status.entries).filter(isSuspect) : []);
  if (suspects.size === 0) return status;

  const pathspecs = suspects.size > MAX_PATHSPECS ? [] : [...suspects].map(literal);
  const listed = await git(dir, ['ls-tree', '-r', '-l', '-z', await expectedTree(tx), '--', ...pathspecs]);
  const emptied = fields(listed).flatMap((line): Change[] => {
    const [, mode = '', id = '', path = ''] = line.match(/^(\d+) blob (\w+) +[1-9]\d*\t(.*)$/s) ?? [];
    return suspects.has(path) ? [{ path, before: { mode, id }, after: { mode, id } }] : [];
  });
  if (emptied.length === 0) return status;
  await writeChanges(dir, emptied);
  addNote(tx, 'repaired', `A power cut had emptied ${listPaths(pathsOf(emptied))}. That was written again.`);
  return readStatus(dir, checkout.charterPath);
}
