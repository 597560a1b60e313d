// A new worktree has no ignored files, and hooks and checks need them: husky's folder, node_modules, .venv.

import { constants, cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fields, git, tryGit } from '../git/command.ts';
import { statOf } from '../git/file-names.ts';
import { isOwn, matching, within } from '../git/paths.ts';
import { Refused } from './landing.ts';
import { runInScratch, type Scratch } from './scratch.ts';
import type { RunSource } from './source.ts';

const SETUP_TIMEOUT_MS = 30 * 60_000;
const MAX_COPIED = { files: 1000, bytes: 20 * 2 ** 20 };
export const DEPENDENCIES = /^(node_modules|\.?venv)$/;
/** Through a link, a build would overwrite the checkout's own. */
export const BUILD_OUTPUT = /^\.?(dist|build|_build|out|target|bin|obj|next|nuxt|coverage|cache|tmp)$/;
const CACHE = /^(__pycache__|\.\w+_cache|\.eslintcache|.*\.tsbuildinfo)$/;
const COPYING = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };

/**
 * With `worktree.setup`, prepares the worktree as a run's own. Otherwise small ignored files are copied, and large
 * folders are linked. `hooks` is the hook folder, when that is relative.
 */
export async function provideIgnoredFiles(scratch: Scratch, source: RunSource, hooks: string | null): Promise<void> {
  const { setup, copy } = source.config.worktree;
  const isListed = matching(copy);
  for (const checkout of source.checkouts) {
    const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    for (const entry of fields(await git(checkout, listing))) {
      const path = entry.replace(/\/$/, '');
      const name = basename(path);
      // The home may be an ignored folder of the checkout.
      if (statOf(scratch.dir, path) || isOwn(path, source.charterPath) || within(scratch.dir, join(checkout, path)))
        continue;
      const [from, to] = [join(checkout, path), join(scratch.dir, path)];
      const isAsked = isListed(path) || isListed(name);
      if (!isAsked && (setup !== null || CACHE.test(name))) continue;
      tolerating(() => {
        mkdirSync(dirname(to), { recursive: true });
        if (isAsked || (!DEPENDENCIES.test(name) && isSmall(from))) cpSync(from, to, COPYING);
        else if (!entry.endsWith('/')) symlinkSync(from, to);
        else if (!BUILD_OUTPUT.test(name)) linkFolder(from, to);
      });
    }
  }
  if (setup !== null) await setUp(scratch, setup);
  if (hooks && statOf(source.root, hooks))
    cpSync(join(source.root, hooks), join(scratch.dir, hooks), { ...COPYING, force: false });
}

/** A live run changes its files meanwhile, and a socket cannot be copied. A check that needs the file will say so. */
function tolerating(provide: () => void): void {
  try {
    provide();
  } catch (error) {
    if (!(error instanceof Error && 'code' in error)) throw error;
  }
}

async function setUp(scratch: Scratch, line: string): Promise<void> {
  const { status, output } = await runInScratch(scratch, { line, timeout: SETUP_TIMEOUT_MS });
  if (status === 'passed') return;
  const text = `worktree.setup (${line}) did not succeed in the landing's worktree. Mend it and land again, or skip it with the hooks and checks: --no-verify.`;
  throw new Refused('setup', text, { output });
}

function isSmall(path: string): boolean {
  const left = { ...MAX_COPIED };
  const fits = (each: string): boolean => {
    const stat = statOf(dirname(each), basename(each));
    left.files -= 1;
    left.bytes -= stat?.size ?? 0;
    if (left.files < 0 || left.bytes < 0) return false;
    return !stat?.isDirectory() || readdirSync(each).every((name) => fits(join(each, name)));
  };
  return fits(path);
}

/**
 * A real folder of links, since the pattern `node_modules/` does not ignore a link. Links in it are copied as they
 * are, so that a workspace's package is the landed one and not the checkout's.
 */
export function linkFolder(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isSymbolicLink()) cpSync(source, target, COPYING);
    else if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) linkFolder(source, target);
    else symlinkSync(source, target);
  }
}

/** Fills each submodule from a checkout's copy of it, with no network. */
export async function provideSubmodules({ dir }: Scratch, { checkouts }: RunSource): Promise<void> {
  if (!statOf(dir, '.gitmodules')) return;
  for (const entry of fields(await git(dir, ['ls-files', '-z', '--stage']))) {
    const [, commit, path] = /^160000 (\w+) 0\t(.*)$/s.exec(entry) ?? [];
    const holder = path && checkouts.find((checkout) => statOf(checkout, `${path}/.git`));
    if (!commit || !path || !holder) continue;
    if (!statOf(dir, `${path}/.git`))
      await tryGit(dir, ['clone', '--quiet', '--shared', '--no-checkout', '--', join(holder, path), path]);
    if (statOf(dir, `${path}/.git`))
      await tryGit(join(dir, path), ['checkout', '--quiet', '--force', '--detach', commit]);
  }
}
