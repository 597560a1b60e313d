import { lstatSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from './file-names.ts';
import { foldersOf } from './paths.ts';

/** Linux stamps files by a clock that ticks every few milliseconds, and FAT by one that ticks every two seconds. */
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/**
 * Converts a time of this machine's to the clock that stamps the files of a git folder. On NFS or a shared folder
 * that is another machine's clock.
 */
export function gitFolderTime(gitDir: string, time: number): number {
  return time + measureOffset(join(gitDir, 'ouroboros-clock'), 'w');
}

/** The same for a working tree, which for a linked worktree may be on another file system than its git folder. */
function workingTreeTime(dir: string, time: number): number {
  const dotGit = join(dir, '.git');
  if (!lstatSync(dotGit, { throwIfNoEntry: false })?.isFile()) return gitFolderTime(dotGit, time);
  // It begins with "gitdir:", so this changes only its times, and adds no file to the tree.
  return time + measureOffset(dotGit, 'r+');
}

/** A test of paths by their ctime, which a move sets and `touch` cannot fake. A deletion is dated by its folder. */
export function changedAfter(dir: string, time: number): (path: string) => boolean {
  let limit: number | undefined;
  return (path) => {
    limit ??= workingTreeTime(dir, time);
    for (const candidate of [path, ...foldersOf(path).reverse(), '.']) {
      const stat = statOf(dir, candidate);
      if (stat) return Math.floor(stat.ctimeMs) > limit;
    }
    return false;
  };
}

function measureOffset(file: string, flag: 'w' | 'r+'): number {
  try {
    const { least, most } = offsetBounds(file, flag);
    if (least <= 0 && most >= 0) return 0;
    // The upper bound, so that an agent's last edit is never dated after its turn. A stall raises it, so take two.
    return Math.min(most, offsetBounds(file, flag).most);
  } catch {
    // A run must be able to stop on a disk that is full or read-only.
    return 0;
  }
}

function offsetBounds(file: string, flag: 'w' | 'r+'): { least: number; most: number } {
  const before = Date.now();
  writeFileSync(file, 'g', { flag });
  const { ctimeMs } = lstatSync(file);
  // Before rounding, or a fine clock would pass for a coarse one in the first millisecond of each second.
  const tick = ctimeMs % 1000 ? FINE_TICK_MS : COARSE_TICK_MS;
  const stamp = Math.floor(ctimeMs);
  return { least: stamp - Date.now(), most: stamp - before + tick };
}
