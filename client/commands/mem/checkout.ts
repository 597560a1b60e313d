import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GRAPH } from '../../../activities/memory/layout.ts';
import { UsageError } from '../../../core/errors.ts';

/** The nearest folder above that has a memory or is a checkout. Asking git would cost a process. */
export function memoryRoot(): string {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    if (existsSync(join(folder, GRAPH)) || existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) {
      throw new UsageError(`${process.cwd()} is not in a git repository. Run "ouroboros mem" inside your checkout.`);
    }
  }
}
