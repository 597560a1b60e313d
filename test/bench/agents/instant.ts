import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../support/scratch.ts';

const SCRIPT = readFileSync(new URL('instant.sh', import.meta.url), 'utf8');

/** Long enough for a loop to do what it can while an agent runs, as it does during every real turn. */
export const PAUSE_MS = 300;

/** Makes instant.sh the site's `claude`. */
export function instantAgent({ folder }, pauseMs = 0) {
  const program = join(folder, 'bin/claude');
  writeFiles(folder, { 'bin/claude': SCRIPT, pause: `${pauseMs / 1000}\n`, stamps: '' });
  chmodSync(program, 0o755);

  function turns() {
    const lines = readFileSync(join(folder, 'stamps'), 'utf8').split('\n').slice(0, -1);
    return lines
      .map((line) => line.split(' '))
      .map(([role, start, end, bytes]) => ({ role, start: start * 1000, end: end * 1000, bytes: Number(bytes) }));
  }

  /** From now on every turn reports a usage limit that resets in an hour, unless it is run with `--fallback`. */
  const limit = () => writeFiles(folder, { limited: '' });
  return { program, turns, limit };
}
