import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

export const PINS = { 'ralph-tui': '0.11.0', 'ralphy-cli': '4.7.2', bun: '1.5.0' };

const FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ouroboros-bench', 'peers');

/** Installs the peers in the user's cache, once for each set of pins, and gives their `node_modules`. */
export async function installPeers() {
  const packages = Object.entries(PINS).map((pin) => pin.join('@'));
  const mark = join(FOLDER, packages.join('+'));
  if (!existsSync(mark)) {
    console.error(`Installing ${packages.join(', ')} in ${FOLDER}`);
    mkdirSync(FOLDER, { recursive: true });
    const flags = ['--prefix', FOLDER, '--save-exact', '--ignore-scripts', '--no-audit', '--no-fund'];
    await execa('npm', ['install', ...flags, ...packages], { cwd: FOLDER });
    writeFileSync(mark, '');
  }
  return join(FOLDER, 'node_modules');
}
