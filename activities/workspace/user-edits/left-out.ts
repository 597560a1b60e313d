import { accessSync, constants } from 'node:fs';
import { posix } from 'node:path';
import type { GitNote } from '../git/checkout.ts';
import { fields, git, nulTerminated, tryGit } from '../git/command.ts';
import { encode, statOf } from '../git/file-names.ts';
import { covering, foldersOf, isEnvFile, isOwn, listPaths } from '../git/paths.ts';
import type { Entry } from '../git/status.ts';
import { pathsOf } from '../git/trees.ts';

const MAX_FILE_MB = 25;
const MAX_NEW_FILES = 2000;
/** When there are too many new files, only the folders with more than this many are left out. */
const CROWDED_FOLDER = 200;

const ADVICE = {
  env: 'new .env* files are never committed. Commit a template such as .env.example yourself',
  large: `a new file may be at most ${MAX_FILE_MB} MB. Delete it, add it to .gitignore, or track it with Git LFS`,
  flood: `a turn may add at most ${MAX_NEW_FILES} files. Add generated files to .gitignore, or delete them`,
  unignored: 'git ignored this until now, so it may be private. Ignore it again, or `git add` it if it belongs',
  repository: 'it is a git repository of its own. Ignore it, or make it a submodule',
  unreadable: 'it cannot be read. Fix its permissions, or delete it',
};

type Reason = keyof typeof ADVICE;

/** New files that are in no commit and no snapshot, and that the loop never touches. */
export type LeftOut = Partial<Record<Reason, string[]>>;

interface FilterOptions {
  charterPath: string;
  /** What was left out the last time. */
  earlier?: LeftOut;
  /** What was ignored the last time. */
  wasIgnored?: string[];
  /** Paths that the run has already, although HEAD has not. */
  known?: string[];
  /** After an actor's turn, the few files that remain of an excess count as its work. */
  isActor?: boolean;
}

/** Splits the changed paths into those that may be committed and those that may not. */
export async function filterCommittable(
  dir: string,
  entries: Entry[],
  options: FilterOptions,
): Promise<{ committable: Entry[]; leftOut: LeftOut }> {
  const known = new Set(options.known);
  const wasIgnored = covering([...(options.wasIgnored ?? []), ...(options.earlier?.unignored ?? [])]);
  const leftOut: LeftOut = {};
  const candidates: string[] = [];
  const added = entries.filter(({ isNew, isDeleted, path }) => isNew && !isDeleted && !known.has(path));
  const large = await tooLarge(dir, pathsOf(added));
  for (const entry of added) {
    const isOurs = isOwn(entry.path, options.charterPath);
    const reason =
      reasonFor(dir, entry, large) ?? (!isOurs && !entry.isStaged && wasIgnored(entry.path) ? 'unignored' : null);
    if (reason) {
      leftOut[reason] ??= [];
      leftOut[reason].push(entry.path);
    } else if (!isOurs) candidates.push(entry.path);
  }
  const excess = await findExcessFiles(dir, candidates, options);
  if (excess.length > 0) leftOut.flood = excess;
  const out = new Set(Object.values(leftOut).flat());
  return { committable: entries.filter(({ path }) => !out.has(path)), leftOut };
}

/** Notes for what is left out now and was not before. */
export function leftOutNotes(now: LeftOut, earlier: LeftOut): GitNote[] {
  const reported = new Set(Object.values(earlier).flat());
  return Object.entries(now).flatMap(([reason, all]): GitNote[] => {
    const paths = all.filter((path) => !reported.has(path));
    if (paths.length === 0) return [];
    return [
      { kind: 'left_out', text: `Left ${listPaths(paths)} uncommitted: ${ADVICE[reason as Reason]}.`, restore: null },
    ];
  });
}

/** The changed paths that make a checkout dirty. An excess of new files does: only the user knows what they are. */
export async function dirtyPaths(dir: string, entries: Entry[], charterPath: string): Promise<string[]> {
  const { committable, leftOut } = await filterCommittable(dir, entries, { charterPath });
  return [...pathsOf(committable), ...(leftOut.flood ?? [])].filter((path) => !isOwn(path, charterPath));
}

function reasonFor(dir: string, { path, isRepository, isStaged }: Entry, large: Set<string>): Reason | null {
  if (isEnvFile(path)) return 'env';
  if (isRepository) return 'repository';
  const stat = statOf(dir, path);
  if (!stat?.isFile()) return stat?.isDirectory() && isStaged && !statOf(dir, '.gitmodules') ? 'repository' : null;
  if (large.has(path)) return 'large';
  try {
    accessSync(encode(`${dir}/${path}`), constants.R_OK);
    return null;
  } catch {
    return 'unreadable';
  }
}

/** Of a file that Git LFS stores, only a pointer is committed, so its size does not count. */
async function tooLarge(dir: string, paths: string[]): Promise<Set<string>> {
  const large = paths.filter((path) => (statOf(dir, path)?.size ?? 0) > MAX_FILE_MB * 2 ** 20);
  // Without the filter in its config, git ignores the attribute and stores the whole file.
  const hasLfs =
    large.length > 0 && (await tryGit(dir, ['config', '--get-regexp', '^filter.lfs.(clean|process)$', '.']));
  if (!hasLfs) return new Set(large);
  const answers = (await git(dir, ['check-attr', '-z', '--stdin', 'filter'], { input: nulTerminated(large) })).split(
    '\0',
  );
  return new Set(large.filter((_, at) => answers[at * 3 + 2] !== 'lfs'));
}

async function findExcessFiles(dir: string, candidates: string[], options: FilterOptions): Promise<string[]> {
  const earlier = new Set(options.earlier?.flood);
  const remaining = candidates.filter((path) => earlier.has(path));
  const old = options.isActor && remaining.length <= CROWDED_FOLDER ? [] : remaining;
  const fresh = old.length > 0 ? candidates.filter((path) => !earlier.has(path)) : candidates;
  if (fresh.length <= MAX_NEW_FILES) return old;

  const tracked = new Set(fields(await git(dir, ['ls-tree', '-r', '-d', '-z', '--name-only', 'HEAD'])));
  const groups = new Map<string, string[]>();
  for (const path of fresh) {
    const folder = foldersOf(path).find((above) => !tracked.has(above)) ?? posix.dirname(path);
    const group = groups.get(folder) ?? [];
    group.push(path);
    groups.set(folder, group);
  }
  const crowded = [...groups.values()].filter((group) => group.length > CROWDED_FOLDER).flat();
  return old.concat(fresh.length - crowded.length > MAX_NEW_FILES ? fresh : crowded);
}
