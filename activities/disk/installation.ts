import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file that the build puts in `dist/`, found from a bundle, from one of its chunks, or from source under test. */
export function builtFile(name: string): string {
  const here = dirname(fileURLToPath(import.meta.url));
  const folder = [here, dirname(here), join(here, '..', '..', 'dist')].find((dir) =>
    existsSync(join(dir, 'ouroboros.js')),
  );
  if (!folder) throw new Error('Ouroboros is not built. Run "npm run build".');
  return join(folder, name);
}
