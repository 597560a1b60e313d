import { join } from 'node:path';
import { readText, writeWhole } from './files.ts';
import { homeFolder, homePath } from './home.ts';
import { builtFile } from './installation.ts';

/** A folder for agents' `PATH`. It holds an `ouroboros` that runs the caller's build, with its Node, on this home. */
export function commandFolder(): string {
  const folder = homeFolder('bin');
  const file = join(folder, 'ouroboros');
  const script = [
    '#!/bin/sh',
    `export OUROBOROS_HOME=${quoted(homePath())}`,
    `ouroboros_node=${quoted(process.execPath)}`,
    // Upgrading Node often removes the old one's folder.
    '[ -x "$ouroboros_node" ] || ouroboros_node=node',
    `exec "$ouroboros_node" ${quoted(builtFile('ouroboros.js'))} "$@"`,
    '',
  ].join('\n');
  if (readText(file) !== script) writeWhole(file, script, { mode: 0o700, durable: true });
  return folder;
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
