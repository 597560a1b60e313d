// The programs that some tests drive. Without one, its tests are skipped, and the suite ends by saying so.
import { spawnSync } from 'node:child_process';
import which from 'which';

export const has = (program) => which.sync(program, { nothrow: true }) !== null;

/** Asked of bubblewrap itself, so that a fault in the product cannot skip its tests. */
export function canSandbox() {
  const probe = ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'socat', '-V'];
  return process.platform === 'linux' && spawnSync('bwrap', probe).status === 0;
}

/** A line for each kind of test that this machine cannot run. */
export async function leftOut() {
  const { findChromium } = await import('../../scripts/chromium.mjs');
  const needs = [
    [findChromium(), 'the page in a browser: put chromium on PATH, or set OUROBOROS_CHROMIUM'],
    [has('gh'), 'pull requests and issues: install gh'],
    [canSandbox(), 'the sandbox: it needs Linux, bubblewrap, socat and user namespaces'],
    [has('tmux'), '"top" in a terminal: install tmux'],
    [has('git-lfs'), 'Git LFS: install git-lfs'],
    [has('gpg') && has('ssh-keygen'), 'signed commits: install gpg and ssh-keygen'],
    [has('systemd-analyze') || has('plutil'), 'the boot service: install systemd'],
  ];
  return needs.flatMap(([isThere, tests]) => (isThere ? [] : `Left out the tests of ${tests}.`));
}
