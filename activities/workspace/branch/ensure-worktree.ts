import { mkdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { UsageError } from '../../../core/errors.ts';
import { listFolder, readText } from '../../store/files.ts';
import { fields, git } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { flush } from '../git/flush.ts';
import { clearLocks, commonDirOf, gitDirOf, operationIn } from '../git/git-folder.ts';
import { porcelain } from '../git/porcelain.ts';

/** What links a worktree's own git folder to the worktree and the repository. Git flushes none of them. */
const LINKS = ['commondir', 'gitdir', 'HEAD'];

/** Makes a worktree at `target`, unless there is one. Repeatable at any point, after `removeIfHalfLinked`. */
export async function ensureWorktree(root: string, target: string, commit: string): Promise<void> {
  if (!statOf(target, '.git')) await link(root, target, commit);
  if (realpathSync(commonDirOf(target)) !== realpathSync(commonDirOf(root))) {
    throw new UsageError(`${target} belongs to another repository. Move it away.`);
  }
  const operation = await operationIn(target);
  if (operation) throw new UsageError(`A git ${operation} is in progress in ${target}. Finish it or call it off.`);
  if (statOf(gitDirOf(target), 'index')) return;
  // The process that linked it may have been killed before it got this far.
  await flushLinks(target);
  await fill(target);
}

async function link(root: string, target: string, commit: string): Promise<void> {
  if (listFolder(target).length > 0) throw new UsageError(`${target} exists and is not a worktree. Move it away.`);
  mkdirSync(dirname(target), { recursive: true });
  // Forced twice, git replaces its record of a worktree whose folder is gone.
  await porcelain(root).raw(['worktree', 'add', '--force', '--force', '--no-checkout', '--detach', target, commit]);
}

async function flushLinks(target: string): Promise<void> {
  const common = commonDirOf(target);
  const links = [...LINKS, ...listFolder(join(gitDirOf(target), 'reftable')).map((name) => `reftable/${name}`)];
  await flush(
    common,
    links.map((name) => relative(common, join(gitDirOf(target), name))),
  );
  await flush(dirname(target), [`${basename(target)}/.git`]);
}

/** A power cut before `flushLinks` leaves files empty, and an empty `commondir` fails git commands in the whole repository. */
export function removeIfHalfLinked(root: string, target: string): void {
  const gitDir = join(commonDirOf(root), 'worktrees', basename(target));
  const isEmpty = (file: string): boolean => /^\0*$/.test(readText(file) ?? 'absent');
  if (listFolder(target).join() !== '.git' || !statOf(target, '.git')?.isFile() || statOf(gitDir, 'index')) return;
  if (![join(target, '.git'), ...LINKS.map((name) => join(gitDir, name))].some(isEmpty)) return;
  rmSync(gitDir, { recursive: true, force: true });
  rmSync(join(target, '.git'));
}

/** The index gets its name once the files are on the disk, so a worktree without one is not filled yet. */
async function fill(target: string): Promise<void> {
  const gitDir = gitDirOf(target);
  const index = join(gitDir, 'index.filling');
  const env = { GIT_INDEX_FILE: index };
  await clearLocks(target, []);
  for (const leftover of [index, `${index}.lock`]) rmSync(leftover, { force: true });
  await git(target, ['read-tree', '--reset', '-u', 'HEAD'], { env });
  await flush(target, fields(await git(target, ['ls-files', '-z'], { env })));
  await flush(gitDir, [basename(index)]);
  renameSync(index, join(gitDir, 'index'));
}
