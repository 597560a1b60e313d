import { spawnSync } from 'node:child_process';
import { chmodSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { commandLine } from '../../../core/shell.ts';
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
