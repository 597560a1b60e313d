import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { git, gitBytes, runGit } from './command.ts';
import { type Change, diffTrees, editTree, pathsOf, sameVersion, type Version } from './trees.ts';

const MARKERS = ['--diff3', '-L', 'ours', '-L', 'original', '-L', 'theirs'];

/**
 * The tree `onto` with the change from `from` to `to` made to it, or `null` when they conflict. No file is touched.
 * `git merge-tree` does this only from git 2.40 on.
 */
export async function applyChange(dir: string, onto: string, from: string, to: string): Promise<string | null> {
  const { tree, conflicts } = await applyWhatFits(dir, onto, from, to);
  return conflicts.length === 0 ? tree : null;
}

/** As `applyChange`, but a file that conflicts is named, and stays as it is in `onto`. */
export async function applyWhatFits(
  dir: string,
  onto: string,
  from: string,
  to: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const conflicts: string[] = [];
  const [wanted, drift] = await Promise.all([diffTrees(dir, from, to), diffTrees(dir, from, onto)]);
  const drifted = new Map(drift.map(({ path, after }) => [path, after]));
  const edits: Change[] = [];
  for (const change of wanted) {
    const current = drifted.get(change.path);
    if (current === undefined) edits.push(change);
    else if (!sameVersion(current, change.after)) {
      const merged = await mergeFile(dir, current, change);
      if (merged) edits.push({ path: change.path, before: current, after: merged });
      else conflicts.push(change.path);
    }
  }
  const tree = await editTree(dir, onto, edits);
  // Where a file meets a folder of the same name, the index silently drops one.
  const edited = new Set(pathsOf(edits));
  const dropped = pathsOf(await diffTrees(dir, onto, tree)).filter((path) => !edited.has(path));
  return { tree, conflicts: [...conflicts, ...dropped] };
}

/** `null` when it conflicts, or `withMarkers` only when it is not a text file on both sides. */
export async function mergeFile(
  dir: string,
  current: Version | null,
  { before, after }: Change,
  { withMarkers = false } = {},
): Promise<Version | null> {
  if (!isPlainFile(current) || !isPlainFile(after) || !(isPlainFile(before) || withMarkers)) return null;
  const folder = mkdtempSync(join(tmpdir(), 'ouroboros-merge-'));
  try {
    const files = await Promise.all(
      [current, before, after].map(async (version, at) => {
        const file = join(folder, String(at));
        writeFileSync(file, isPlainFile(version) ? (await gitBytes(dir, ['cat-file', 'blob', version.id])).stdout : '');
        return file;
      }),
    );
    const merged = await runGit(dir, ['merge-file', '--stdout', ...(withMarkers ? MARKERS : []), ...files]);
    if (!merged.ok && !(withMarkers && merged.stdout.length > 0)) return null;
    const id = await git(dir, ['hash-object', '-w', '--stdin'], { input: merged.stdout });
    return { mode: current.mode === before?.mode ? after.mode : current.mode, id };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function isPlainFile(version: Version | null): version is Version {
  return version?.mode.startsWith('100') === true;
}
