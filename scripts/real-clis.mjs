// Installs the pinned agent CLIs that `npm run test:real` drives. They are large and no dependency of the package,
// so they go in the user's cache folder, where every clone finds them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ouroboros', 'real-cli');

const PINNED = {
  claude: ['@anthropic-ai/claude-code', '2.1.358'],
  codex: ['@openai/codex', '0.177.3'],
  pi: ['@earendil-works/pi-coding-agent', '1.10.0'],
};

/** Vitest's global setup: the install runs once, before any test and outside their timeouts. */
export function setup() {
  installRealClis();
}

/** Installs what is missing, and returns the path of each CLI and of a Node that can run all three. */
export function installRealClis() {
  mkdirSync(CACHE, { recursive: true });
  const node = modernNode();
  const clis = Object.entries(PINNED).map(([name, [pkg, version]]) => [name, installCli(name, pkg, version, node)]);
  return { node, ...Object.fromEntries(clis) };
}

function installCli(name, pkg, version, node) {
  const folder = join(CACHE, `${name}-${version}`);
  const env = { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
  installOnce(folder, (draft) => {
    writeFileSync(join(draft, 'package.json'), '{ "private": true }\n');
    const args = ['install', '--prefix', draft, '--no-audit', '--no-fund', `${pkg}@${version}`];
    execFileSync('npm', args, { cwd: draft, env, stdio: 'inherit' });
  });
  return join(folder, 'node_modules', '.bin', name);
}

/** Pi needs Node 22.19. */
function modernNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
  const folder = join(CACHE, 'node-22');
  installOnce(folder, (draft) => {
    const args = ['create', '-qy', '-p', join(draft, 'env'), '--override-channels', '-c', 'conda-forge'];
    try {
      execFileSync('micromamba', [...args, 'nodejs>=22.19,<23'], { stdio: 'inherit' });
    } catch (cause) {
      throw new Error('Pi needs Node 22.19 or later. Run the tests with one, or put micromamba on PATH.', { cause });
    }
  });
  return join(folder, 'env', 'bin', 'node');
}

/** By rename, so that an interrupted install is never taken for a whole one, and two at once do no harm. */
function installOnce(folder, install) {
  if (existsSync(folder)) return;
  console.log(`Installing ${folder}`);
  const draft = mkdtempSync(`${folder}.draft-`);
  try {
    install(draft);
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
