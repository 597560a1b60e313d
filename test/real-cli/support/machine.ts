import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { commandLine } from '../../../core/shell.ts';
import { CLI } from '../../support/host.ts';
import { writeFiles } from '../../support/scratch.ts';

/** Whether this process may make the private namespaces below. That takes Linux, and root. */
export const hasNamespaces = spawnSync('unshare', ['--mount', 'true']).status === 0;

/**
 * Returns a command prefix under which /etc also has these files, as on a machine that an administrator manages.
 * They exist only in a private mount namespace.
 */
export function withManagedFiles(lab, files) {
  const etc = join(lab.root, 'etc');
  writeFiles(etc, files);
  return ['unshare', '--mount', 'sh', '-c', 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"', etc];
}

/** From now on the lab's Codex cannot make a user namespace, as on Ubuntu 24.04. The limit is a private namespace's. */
export function refuseUserNamespaces(lab) {
  const codex = join(lab.root, 'bin/codex');
  const script = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$0" "$@"';
  const command = commandLine('unshare', '--user', '--map-root-user', 'sh', '-c', script, realpathSync(codex));
  rmSync(codex);
  writeFiles(lab.root, { 'bin/codex': `#!/bin/sh\nexec ${command} "$@"\n` });
  chmodSync(codex, 0o755);
}

export const NOBODY = 65_534;

/**
 * Gives the lab to an ordinary user, who runs all its commands from now on. The programs, which are in root's home,
 * are mounted inside the lab in a private namespace. `ownHome` is the Ouroboros home.
 */
export function handToOrdinaryUser(lab, ownHome) {
  const mounts = [];
  /** `marker` finds the folder that the program needs around it. */
  const reachable = (program, marker) => {
    const path = realpathSync(program);
    const folder = marker.exec(path)[0];
    const target = join(lab.root, 'mounted', String(mounts.length), basename(folder));
    mkdirSync(target, { recursive: true });
    mounts.push(commandLine('mount', '--rbind', folder, target));
    return join(target, relative(folder, path));
  };
  for (const link of readdirSync(join(lab.root, 'bin')).map((name) => join(lab.root, 'bin', name))) {
    const program = reachable(link, /^.*?\/node_modules|^.*(?=\/bin\/)/);
    rmSync(link);
    symlinkSync(program, link);
  }
  const start = [reachable(process.execPath, /^.*(?=\/bin\/)/), reachable(CLI, /^.*(?=\/dist\/)/)];
  const temporal = join(lab.root, 'temporal');
  copyFileSync(ownHome.env.OUROBOROS_TEMPORAL_BIN, temporal);
  // Node from conda-forge looks for OpenSSL's config where it was installed.
  Object.assign(ownHome.env, { OUROBOROS_TEMPORAL_BIN: temporal, OPENSSL_CONF: '/dev/null' });
  execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, lab.root, dirname(ownHome.folder)]);
  const become = `exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups "$@"`;
  lab.start = ['unshare', '--mount', 'sh', '-c', [...mounts, become].join(' && '), 'sh', ...start];
}
