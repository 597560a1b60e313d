import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withGitVariables } from './command.ts';
import { commonDirOf } from './git-folder.ts';

export interface ScratchObjects {
  /** Git reads the repository's objects during `work`, and writes new ones only to the scratch folder. */
  use<T>(work: () => Promise<T>): Promise<T>;
  remove(): void;
}

export function scratchObjects(dir: string): ScratchObjects {
  const objects = join(commonDirOf(dir), 'objects');
  const folder = mkdtempSync(join(tmpdir(), 'ouroboros-objects-'));
  mkdirSync(join(folder, 'info'));
  writeFileSync(join(folder, 'info', 'alternates'), `${objects}\n`);
  return {
    use: (work) => withGitVariables({ GIT_OBJECT_DIRECTORY: folder }, work),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
