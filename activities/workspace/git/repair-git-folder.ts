import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText, writeWhole } from '../../store/files.ts';
import { git, runGit, tryGit } from './command.ts';
import { statOf } from './file-names.ts';
import { clearLocks, commonDirOf, gitDirOf, usesReftable } from './git-folder.ts';
import { damagedObjects, isWhole, missingObjects } from './objects.ts';
import { branchRef, descends } from './refs.ts';

/** What the loop knows to have been sound. */
export interface KnownState {
  branch: string;
  /** Where the run's branch began, and where the loop last left it. */
  base: string;
  head: string;
  /** The values of other refs. */
  refs: Record<string, string>;
  /** A file time. Files from before it had reached the disk. */
  since: number;
}

interface Repair extends KnownState {
  dir: string;
  /** Where the damaged files go. */
  keepIn: string;
  /** `base`, unless that is lost too. */
  boundary: string | null;
}

const OBJECT_ID = /^[\da-f]{40}([\da-f]{24})?$/;
const DAMAGED_INDEX = /index file|bad signature|bad index|unknown index entry|unable to read|bad object/i;

/**
 * Repairs what a power cut leaves of a git command that did not flush: empty or corrupt objects, refs to objects that
 * are gone, a broken HEAD or index. Returns what was damaged. The damaged files go to `keepIn`.
 */
export async function repairGitFolder(dir: string, known: KnownState, keepIn: string): Promise<string[]> {
  const [gitDir, folder] = [gitDirOf(dir), commonDirOf(dir)];
  const repair: Repair = { ...known, dir, keepIn, boundary: null };
  const restoreTimes = rememberTimes([
    ...['HEAD', 'logs/HEAD'].map((name) => join(gitDir, name)),
    join(folder, 'logs', branchRef(known.branch)),
  ]);
  const damaged: string[] = [];
  const attachHead = (): void => {
    writeWhole(join(gitDir, 'HEAD'), `ref: ${branchRef(known.branch)}\n`, { durable: true });
    damaged.push('HEAD');
  };

  // First, because with a broken HEAD git takes the folder for no repository, and looks for one further up.
  const head = readText(join(gitDir, 'HEAD'))?.trim() ?? '';
  if (!head.startsWith('ref: refs/') && !OBJECT_ID.test(head)) attachHead();
  const objects = await damagedObjects(folder, known.since);
  for (const path of objects) moveAside(repair, folder, path);
  if (objects.length > 0) damaged.push('objects');

  if ((await missingObjects(dir, [known.base])).size === 0) repair.boundary = known.base;
  if (OBJECT_ID.test(head) && !(await isWhole(dir, [head], repair.boundary))) attachHead();
  damaged.push(...(await repairRefs(repair)));
  if (damaged.length === 0 && (await isIndexSound(dir))) return [];

  await resetIndex(repair);
  // Entries that name a lost commit would fail every later `git gc`.
  await tryGit(dir, ['reflog', 'expire', '--stale-fix', '--expire=never', '--expire-unreachable=never', '--all']);
  restoreTimes();
  return damaged.length > 0 ? damaged : ['the index'];
}

/** Moves each broken ref back to the last of its values that is whole. */
async function repairRefs(repair: Repair): Promise<string[]> {
  const { dir, boundary } = repair;
  const refs = await recentRefs(repair);
  const areWhole = async (values: string[]): Promise<boolean> =>
    values.every((value) => OBJECT_ID.test(value)) && isWhole(dir, values, boundary);
  if (await areWhole([...refs.values()])) return [];

  const broken: string[] = [];
  for (const [name, value] of refs) if (!(await areWhole([value]))) broken.push(name);
  for (const name of broken) {
    const value = await lastWholeValue(repair, name);
    if (usesReftable(dir)) {
      await git(dir, ['update-ref', ...(value ? [name, value] : ['-d', name])]);
      continue;
    }
    // Git refuses to update a ref that it cannot read.
    moveAside(repair, commonDirOf(dir), name);
    if (value) writeWhole(join(commonDirOf(dir), name), `${value}\n`, { durable: true });
    else moveAside(repair, commonDirOf(dir), `logs/${name}`);
  }
  return broken;
}

async function recentRefs({ dir, branch, since }: Repair): Promise<Map<string, string>> {
  const own = branchRef(branch);
  if (usesReftable(dir)) {
    const value = await tryGit(dir, ['rev-parse', '--quiet', '--verify', own]);
    return new Map(value ? [[own, value]] : []);
  }
  const folder = commonDirOf(dir);
  const refs = new Map<string, string>();
  for (const path of readdirSync(join(folder, 'refs'), { recursive: true, encoding: 'utf8' })) {
    const name = `refs/${path}`;
    const stat = /\.lock$|(^|\/)\./.test(path) ? null : statOf(folder, name);
    if (!stat?.isFile() || (stat.mtimeMs < since && stat.size > 0 && name !== own)) continue;
    const value = readText(join(folder, name))?.trim();
    if (value !== undefined && !value.startsWith('ref: ')) refs.set(name, value);
  }
  return refs;
}

async function lastWholeValue(repair: Repair, name: string): Promise<string | null> {
  const { dir, branch, head, base, refs, boundary } = repair;
  const log = readText(join(commonDirOf(dir), 'logs', name)) ?? '';
  const logged = [...log.matchAll(/^[\da-f]{40,} ([\da-f]{40,}) /gm)].map(([, id]) => id).reverse();
  const isOwn = name === branchRef(branch);
  for (const value of new Set([...logged, ...(isOwn ? [head, base] : [refs[name]])])) {
    if (!value || !(await isWhole(dir, [value], boundary))) continue;
    // The log may have lost its end too, and then the ledger is ahead of it.
    const isBehind = isOwn && !(await descends(dir, value, head)) && (await isWhole(dir, [head], boundary));
    return isBehind ? head : value;
  }
  return null;
}

/** Reads the index, and every staged file that differs from HEAD. */
async function isIndexSound(dir: string): Promise<boolean> {
  const { ok, stderr } = await runGit(dir, ['diff-index', '--cached', '--numstat', 'HEAD', '--']);
  return ok || !DAMAGED_INDEX.test(stderr);
}

/** Keeps the marks of a sparse checkout, without which the files that it leaves out would count as deleted. */
async function resetIndex({ dir, keepIn }: Repair): Promise<void> {
  const index = join(gitDirOf(dir), 'index');
  await clearLocks(dir, []);
  if (existsSync(index)) cpSync(index, join(keepIn, 'index'));
  if ((await tryGit(dir, ['read-tree', '--reset', 'HEAD'])) !== null) return;
  rmSync(index, { force: true });
  await tryGit(dir, ['read-tree', 'HEAD']);
  const isSparse = (await tryGit(dir, ['config', '--bool', 'core.sparseCheckout'])) === 'true';
  if (isSparse) await git(dir, ['sparse-checkout', 'reapply']);
}

function moveAside({ keepIn }: Repair, folder: string, path: string): void {
  const [file, target] = [join(folder, path), join(keepIn, path)];
  if (!existsSync(file)) return;
  mkdirSync(dirname(target), { recursive: true });
  renameSync(file, target);
}

/** The times of HEAD and the reflogs show whether the user has used git since a turn, so a repair must keep them. */
function rememberTimes(files: string[]): () => void {
  const stats = files.map((file) => [file, statOf('', file)] as const);
  return () => {
    for (const [file, stat] of stats) if (stat && existsSync(file)) utimesSync(file, stat.atime, stat.mtime);
  };
}
