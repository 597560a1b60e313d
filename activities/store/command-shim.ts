import { join } from 'node:path';
import { commandLine } from '../../core/shell.ts';
import { readText, writeWhole } from './files.ts';
import { homeFolder, homePath } from './home.ts';
import { builtFile } from './installation.ts';

/** A folder for agents' `PATH`. It holds an `ouroboros` that runs the caller's build, with its Node, on this home. */
export function commandFolder(): string {
  const folder = homeFolder('bin');
  const file = join(folder, 'ouroboros');
  const script = [
    '#!/bin/sh',
    `export OUROBOROS_HOME=${commandLine(homePath())}`,
    `ouroboros_node=${commandLine(process.execPath)}`,
    // Upgrading Node often removes the old one's folder.
    '[ -x "$ouroboros_node" ] || ouroboros_node=node',
    `exec "$ouroboros_node" ${commandLine(builtFile('ouroboros.js'))} "$@"`,
    '',
  ].join('\n');
  if (readText(file) !== script) writeWhole(file, script, { mode: 0o700, durable: true });
  return folder;
}
