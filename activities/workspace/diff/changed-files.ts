import { fields, git } from '../git/command.ts';
import { type Change, parseChange } from '../git/trees.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import { DIFF } from './patch.ts';

/** A file's change as a person reads it: a rename is one change, and counts only the lines that differ. */
export interface ChangedFile extends Change {
  renamedFrom: string | null;
  binary: boolean;
  insertions: number;
  deletions: number;
}

export async function readChangedFiles(
  dir: string,
  { from, to }: Span,
  pathspecs: string[] = [],
): Promise<ChangedFile[]> {
  const args = [
    ...DIFF,
    '-z',
    '--find-renames',
    '--raw',
    '--numstat',
    '--end-of-options',
    from,
    to,
    '--',
    ...pathspecs,
  ];
  const parts = fields(await git(dir, args));
  let at = 0;
  const next = (): string => parts[at++] ?? '';
  // First a header and a path for each file, then its counts. A rename has two paths in both places.
  const listed: (Change & Pick<ChangedFile, 'renamedFrom'>)[] = [];
  while (parts[at]?.startsWith(':')) {
    const header = next();
    const renamedFrom = / R\d*$/.test(header) ? next() : null;
    listed.push({ ...parseChange(header, next()), renamedFrom });
  }
  return listed.map((file) => {
    const [insertions, deletions] = next().split('\t', 2);
    if (file.renamedFrom !== null) at += 2;
    return {
      ...file,
      binary: insertions === '-',
      insertions: Number(insertions) || 0,
      deletions: Number(deletions) || 0,
    };
  });
}
