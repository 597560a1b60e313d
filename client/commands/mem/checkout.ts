import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GRAPH } from '../../../activities/memory/layout.ts';
import { listFolder } from '../../../activities/store/files.ts';
import { homePath } from '../../../activities/store/home.ts';
import { UsageError } from '../../../core/errors.ts';

/** The folder whose memory a command uses. Looking for a run's is slow, so it is skipped where there can be none. */
export async function memoryRoot(access: 'read' | 'write'): Promise<string> {
  const root = enclosingRoot();
  const isSettled = existsSync(join(root, GRAPH)) && listFolder(homePath('worktrees')).length === 0;
  if (isSettled || process.env.OUROBOROS_ROLE) return root;
  return (await import('./elsewhere.ts')).followLatestRun(root, access);
}

/** The nearest folder above that has a memory or is a checkout. Asking git would cost a process. */
function enclosingRoot(): string {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    if (existsSync(join(folder, GRAPH)) || existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) {
      throw new UsageError(`${process.cwd()} is not in a git repository. Run "ouroboros mem" inside your checkout.`);
    }
  }
}
