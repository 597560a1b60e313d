import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ouroboros-test-')));
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/** A process that is exiting may still add a file. `rm` lists the folder again on each try, which `rmSync` does not. */
export function removeFolder(folder) {
  return rm(folder, { recursive: true, force: true, maxRetries: 10 });
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Runs git as the user would, with none of this machine's own settings. */
export function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=User', '-c', 'user.email=user@example.com', '-c', 'core.quotePath=false'];
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** A repository on `main` with one commit. */
export function makeRepository(folder, files = { 'README.md': 'A project.\n' }) {
  mkdirSync(folder, { recursive: true });
  writeFiles(folder, files);
  git(folder, 'init', '-q', '-b', 'main');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', 'Start');
  return folder;
}

/** Waits until the condition gives something truthy, and returns that. */
export function until(condition, timeout = 180_000) {
  return vi.waitUntil(condition, { timeout, interval: 50 });
}
