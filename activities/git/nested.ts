import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandLine } from '../../core/shell.ts';
import { digest } from '../disk/digest.ts';
import { git, tryGit } from './command.ts';
import { type Draft, tell } from './draft.ts';
import { changedAfter, statOf } from './files.ts';
import { commonDirOf } from './layout.ts';
import { writeLedger } from './ledger.ts';
import { naming } from './paths.ts';
import type { Scene } from './scene.ts';
import { sparing } from './spared.ts';
import { diffTrees, isSubmodule, pathsOf } from './trees.ts';

/**
 * Project generators run `git init`, after which git would commit a dangling link in place of the files. This moves
 * the `.git` of each repository that the agent made out of the tree, and returns whether there was any.
 */
export async function flattenNested(draft: Draft, { status, turn }: Scene): Promise<boolean> {
  const { dir, ledger, checkout } = draft;
  const committed = status.head ? await diffTrees(dir, ledger.head, status.head) : [];
  const candidates = [
    ...pathsOf(status.entries.filter(({ isNew, isRepository, isStaged }) => isRepository || (isNew && isStaged))),
    ...pathsOf(committed.filter(({ before, after }) => !before && isSubmodule(after))),
  ];
  const isUsers = sparing(draft);
  let hasMoved = false;
  for (const path of candidates) {
    const dotGit = `${path}/.git`;
    if (isUsers(path) || !statOf(dir, dotGit)?.isDirectory() || changedAfter(dir, dotGit, turn.endedAt)) continue;
    if (await isListedSubmodule(dir, path)) continue;
    const target = join(
      commonDirOf(dir),
      'ouroboros',
      checkout.run,
      digest(`${checkout.launch} ${turn.id} ${path}`, 12),
    );
    const text = `An agent made a git repository in ${naming([path])}. Its .git was moved away, so its files count like any others.`;
    tell(draft, 'repaired', text, `mv ${commandLine(target)} ${commandLine(join(dir, dotGit))}`);
    // The move cannot wait for the plan, which depends on it, so its note is stored first.
    draft.before = { ...draft.before, untold: turn.access === 'check' ? draft.before.untold : ledger.untold };
    writeLedger(checkout, draft.before);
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
