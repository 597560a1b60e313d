import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandLine } from '../../../core/shell.ts';
import { digest } from '../../store/digest.ts';
import { git, tryGit } from '../git/command.ts';
import { changedAfter } from '../git/file-clock.ts';
import { statOf } from '../git/file-names.ts';
import { commonDirOf } from '../git/git-folder.ts';
import { listPaths } from '../git/paths.ts';
import { diffTrees, isSubmodule, pathsOf } from '../git/trees.ts';
import { writeLedger } from '../transaction/ledger.ts';
import { addNote, type Transaction } from '../transaction/transaction.ts';
import { userOnlyPaths } from '../user-edits/user-only-paths.ts';
import type { CheckoutState } from './checkout-state.ts';

/**
 * Project generators run `git init`, after which git would commit a dangling link in place of the files. This moves
 * the `.git` of each repository that the agent made out of the tree, and returns whether there was any.
 */
export async function flattenNestedRepositories(tx: Transaction, { status, turn }: CheckoutState): Promise<boolean> {
  const { dir, ledger, checkout } = tx;
  const committed = status.head ? await diffTrees(dir, ledger.head, status.head) : [];
  const candidates = [
    ...pathsOf(status.entries.filter(({ isNew, isRepository, isStaged }) => isRepository || (isNew && isStaged))),
    ...pathsOf(committed.filter(({ before, after }) => !before && isSubmodule(after))),
  ];
  const isUserOnly = userOnlyPaths(tx);
  const isLate = changedAfter(dir, turn.endedAt);
  let hasMoved = false;
  for (const path of candidates) {
    const dotGit = `${path}/.git`;
    if (isUserOnly(path) || !statOf(dir, dotGit)?.isDirectory() || isLate(dotGit)) continue;
    if (await isListedSubmodule(dir, path)) continue;
    const target = join(
      commonDirOf(dir),
      'ouroboros',
      checkout.run,
      digest(`${checkout.launch} ${turn.id} ${path}`, 12),
    );
    const text = `An agent made a git repository in ${listPaths([path])}. Its .git was moved away, so its files count like any others.`;
    addNote(tx, 'repaired', text, `mv ${commandLine(target)} ${commandLine(join(dir, dotGit))}`);
    // The move cannot wait for the plan, which depends on it, so its note is stored first.
    tx.before = { ...tx.before, untold: turn.access === 'check' ? tx.before.untold : ledger.untold };
    writeLedger(checkout, tx.before);
    await git(dir, ['update-index', '--force-remove', '--', path]);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(join(dir, dotGit), target);
    hasMoved = true;
  }
  return hasMoved;
}

async function isListedSubmodule(dir: string, path: string): Promise<boolean> {
  const args = ['config', '--file', '.gitmodules', '--fixed-value', '--get-regexp', '\\.path$', path];
  return (await tryGit(dir, args)) !== null;
}
