import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { homePath } from './home.ts';

/** What `dist/build.json` says. The id is a digest of everything that was built. */
export interface Build {
  id: string;
  version: string;
}

/** A file of `dist/`: from the home's own copy of this build once there is one, since npm may remove the package. */
export function builtFile(name: string): string {
  const staged = stagedPackage();
  return join(existsSync(staged) ? staged : installedPackage(), 'dist', name);
}

export function currentBuild(): Build {
  return installation().build;
}

/** The package that this process was started from. */
export function installedPackage(): string {
  return installation().folder;
}

/** Where the host keeps its copy of this build. The folder appears whole or not at all. */
export function stagedPackage(): string {
  return homePath('builds', currentBuild().id);
}

export function readBuild(packageFolder: string): Build {
  return JSON.parse(readFileSync(join(packageFolder, 'dist', 'build.json'), 'utf8')) as Build;
}

/** The nearest checkout that holds this folder. A home that is kept in git is none. */
export function enclosingCheckout(folder: string): string | null {
  if (folder === dirname(folder) || folder === homedir()) return null;
  return existsSync(join(folder, '.git')) ? folder : enclosingCheckout(dirname(folder));
}

let found: { folder: string; build: Build } | undefined;

/** Looked up once, from a bundle or from source under test: later, another build may be in its place. */
function installation(): { folder: string; build: Build } {
  if (found) return found;
  const above = dirname(dirname(fileURLToPath(import.meta.url)));
  const folder = [above, dirname(above)].find((dir) => existsSync(join(dir, 'dist', 'build.json')));
  if (!folder) throw new Error('Ouroboros is not built. Run "npm run build".');
  found = { folder, build: readBuild(folder) };
  return found;
}
