import { copyFileSync, utimesSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CONFIG_FILE } from '../../../core/config/schema.ts';
import { GRAPH } from '../../memory/layout.ts';
import { fields, git, gitBytes, literal, nulTerminated } from './command.ts';
import { decode, statOf } from './file-names.ts';
import { flush } from './flush.ts';
import { gitDirOf, operationIn } from './git-folder.ts';
import { isLitter, within } from './paths.ts';
import { pathsOf, withScratchIndex } from './trees.ts';

/** A path that differs from HEAD. */
export interface Entry {
  path: string;
  /** HEAD does not have it. */
  isNew: boolean;
  isDeleted: boolean;
  isStaged: boolean;
  /** What is staged is neither in HEAD nor on disk. */
  isHalfStaged: boolean;
  /** A folder with a `.git` of its own that is no submodule. */
  isRepository: boolean;
}

export interface Status {
  /** `null` on a branch with no commit. */
  head: string | null;
  /** `null` when detached. */
  branch: string | null;
  entries: Entry[];
  hasConflicts: boolean;
  /** The git command that is half done, if any. */
  operation: string | null;
  /** Tracked paths that git could not look at, for want of permission. */
  denied: string[];
  /** The index is known to hold just what HEAD holds. */
  isIndexClean: boolean;
  /** Ignored files and folders, and untracked litter; what is inside an ignored folder is not listed. */
  ignored: string[];
}

interface StatusOptions {
  only?: string[];
  /** Do not even refresh the index. */
  readOnly?: boolean;
  /** Count a submodule with uncommitted changes as changed. */
  insideSubmodules?: boolean;
}

const STATUS = 'status --porcelain=v2 -z --branch --no-ahead-behind --no-renames -uall --ignored=matching'.split(' ');
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10 };

/** Everything about the working tree, in one call. The loop's own files count even where they are ignored. */
export async function readStatus(dir: string, charterPath: string, options: StatusOptions = {}): Promise<Status> {
  const { only = [], readOnly, insideSubmodules } = options;
  const env = { GIT_OPTIONAL_LOCKS: readOnly ? '0' : '1' };
  const args = [...STATUS, `--ignore-submodules=${insideSubmodules ? 'none' : 'dirty'}`, '--', ...only.map(literal)];
  const [{ stdout, stderr }, operation] = await Promise.all([gitBytes(dir, args, { env }), operationIn(dir)]);
  const denied = stderr.match(/^(?!warning: ).+(?=: Permission denied$)/gm) ?? [];
  const status = { ...parseStatus(decode(stdout)), operation, denied };
  status.isIndexClean = only.length === 0 && !status.entries.some(({ isStaged }) => isStaged);
  const overlaps = (one: string, other: string): boolean => within(one, other) || within(other, one);
  const hidden = [GRAPH, CONFIG_FILE, posix.normalize(charterPath)].filter((own) =>
    status.ignored.some((path) => overlaps(path, own) && !isLitter(path)),
  );
  if (hidden.length === 0) return status;
  const others = fields(await git(dir, ['ls-files', '-z', '--others', '--', ...hidden.map(literal)]));
  const isWanted = (path: string): boolean => only.length === 0 || only.some((wanted) => within(path, wanted));
  const isJunk = (path: string): boolean =>
    !hidden.includes(path) && (isLitter(path) || /\/\.[^/]*$|\.tmp$|~$/.test(path));
  const own = others.filter((path) => isWanted(path) && !isJunk(path));
  const found = new Set(own);
  return {
    ...status,
    entries: withUntracked(status.entries, own),
    ignored: status.ignored.filter((path) => !found.has(path) && !hidden.some((mine) => overlaps(path, mine))),
  };
}

export function withUntracked(entries: Entry[], paths: string[]): Entry[] {
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  for (const listed of paths) {
    const path = listed.replace(/\/$/, '');
    const fresh = { path, isNew: true, isStaged: false, isHalfStaged: false, isRepository: path !== listed };
    byPath.set(path, { ...fresh, ...byPath.get(path), isDeleted: false });
  }
  return [...byPath.values()];
}

/** Stores HEAD's tree with these entries as they are on disk, and returns the new tree. */
export async function snapshot(dir: string, status: Status, headTree: string, committable: Entry[]): Promise<string> {
  if (committable.length === 0) return headTree;
  return withScratchIndex(dir, async (env) => {
    const index = statOf(gitDirOf(dir), 'index');
    if (index && status.isIndexClean) {
      copyFileSync(join(gitDirOf(dir), 'index'), env.GIT_INDEX_FILE);
      // Git trusts the size and time of a file only when they are older than the index.
      utimesSync(env.GIT_INDEX_FILE, index.atime, Math.floor(index.mtimeMs / 1000));
    } else await git(dir, ['read-tree', headTree], { env });
    const update = async (flags: string[], entries: Entry[]): Promise<void> => {
      if (entries.length === 0) return;
      await git(dir, ['update-index', ...flags, '-z', '--stdin'], { env, input: nulTerminated(pathsOf(entries)) });
    };
    await update(
      ['--force-remove'],
      committable.filter(({ isDeleted }) => isDeleted),
    );
    await update(
      ['--add', '--remove', '--replace'],
      committable.filter(({ isDeleted }) => !isDeleted),
    );
    // What is recorded as being on disk must still be there after a power cut.
    const [tree] = await Promise.all([git(dir, ['write-tree'], { env }), flush(dir, pathsOf(committable))]);
    return tree;
  });
}

function parseStatus(output: string): Omit<Status, 'operation' | 'denied'> {
  const status: ReturnType<typeof parseStatus> = {
    head: null,
    branch: null,
    entries: [],
    hasConflicts: false,
    isIndexClean: true,
    ignored: [],
  };
  const untracked: string[] = [];
  for (const line of fields(output)) {
    const words = line.split(' ');
    const [kind = '', code = '', value = ''] = words;
    if (kind === '?') (isLitter(line.slice(2)) && !line.endsWith('/') ? status.ignored : untracked).push(line.slice(2));
    else if (kind === '!') status.ignored.push(line.slice(2).replace(/\/$/, ''));
    else if (code === 'branch.oid' && value !== '(initial)') status.head = value;
    else if (code === 'branch.head' && value !== '(detached)') status.branch = value;
    else if (kind !== '#') {
      const isConflict = kind === 'u';
      const isNew = !isConflict && code.includes('A');
      status.hasConflicts ||= isConflict;
      status.entries.push({
        path: words.slice(FIELDS_BEFORE_PATH[kind]).join(' '),
        isNew,
        isDeleted: !isConflict && code.includes('D'),
        isStaged: code !== '.M' && code !== '.D' && code !== '.T',
        isHalfStaged: !isConflict && !code.includes('.'),
        isRepository: false,
      });
    }
  }
  return { ...status, entries: withUntracked(status.entries, untracked) };
}
