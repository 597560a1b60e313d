import { accessSync, constants, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathFolders } from '../host/environment.ts';

/** Every program of this name on `PATH`, in its order. */
export function findPrograms(name: string): string[] {
  return pathFolders()
    .map((folder) => join(folder, name))
    .filter(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
