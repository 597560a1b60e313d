import { join } from 'node:path';
import { isInstalled } from '../../activities/agents/harness/program.ts';
import { pathFolders } from '../host/environment.ts';

/** Every program of this name on `PATH`, in its order. */
export function findPrograms(name: string): string[] {
  return pathFolders()
    .map((folder) => join(folder, name))
    .filter((path) => isInstalled(path, {}));
}
