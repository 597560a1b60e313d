// Makes a landing's commits with the user's identity and key. No hook and nothing from the tree runs here.

import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { commandLine } from '../../../core/shell.ts';
import { printable } from '../../../core/text.ts';
import type { Environment } from '../../store/environment.ts';
import { git } from '../git/command.ts';
import { Refused } from './landing.ts';
import { type Scratch, userEnvironment } from './scratch.ts';

export interface UserSettings {
  hooksPath: string | null;
  signs: boolean;
  /** The key that names the signing program, and that program, unless it is ssh's. */
  gpg: { key: string; program: string } | null;
  author: Environment;
}

interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  author: Environment;
}

const UNATTENDED_TIMEOUT_MS = 60_000;

/** Read with a plain git, since the loop's own overrides some of these. */
export async function readUserSettings({ root, env }: Scratch): Promise<UserSettings> {
  const ask = async (...args: string[]): Promise<string | null> => {
    const { stdout } = await execa('git', args, {
      cwd: root,
      env: userEnvironment(env),
      extendEnv: false,
      reject: false,
    });
    return stdout || null;
  };
  const [hooksPath, signs, identity, committer] = await Promise.all([
    ask('config', '--type=path', 'core.hooksPath'),
    ask('config', '--type=bool', 'commit.gpgSign'),
    ...['AUTHOR', 'COMMITTER'].map((who) => ask('var', `GIT_${who}_IDENT`)),
  ]);
  const [, name, email] = /^(.*) <(.*)> /.exec(identity ?? '') ?? [];
  if (!name || email === undefined || !committer) {
    const text = `git does not know who you are in ${root}. Set user.name and user.email with \`git config\`, and land again.`;
    throw new Refused('identity', text);
  }
  const format = signs === 'true' ? ((await ask('config', 'gpg.format')) ?? 'openpgp') : null;
  const key = `gpg.${format}.program`;
  const program =
    (format === 'openpgp' && ((await ask('config', key)) ?? (await ask('config', 'gpg.program')) ?? 'gpg')) ||
    (format === 'x509' && ((await ask('config', key)) ?? 'gpgsm'));
  return {
    hooksPath: hooksPath ?? null,
    signs: format !== null,
    gpg: program ? { key, program } : null,
    author: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email },
  };
}

export async function writeCommit(
  scratch: Scratch,
  { signs, gpg }: UserSettings,
  { tree, parents, message, author }: NewCommit,
  unattended: boolean,
): Promise<string> {
  const { root, env, signal } = scratch;
  const args = ['commit-tree', signs ? '-S' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  if (!signs)
    return git(root, ['-c', 'user.useConfigOnly=false', ...args], { input: Buffer.from(message), env: author });

  const quiet = {
    SSH_ASKPASS_REQUIRE: 'never',
    SSH_ASKPASS: undefined,
    DISPLAY: undefined,
    WAYLAND_DISPLAY: undefined,
  };
  const settings = ['-c', 'i18n.commitEncoding=UTF-8', ...(unattended ? withoutPinentry(scratch, gpg) : [])];
  const { stdout, stderr, failed } = await execa('git', [...settings, ...args], {
    cwd: root,
    env: { ...userEnvironment(env), ...author, ...(unattended && { ...quiet, GPG_TTY: undefined }) },
    extendEnv: false,
    input: message,
    // In a session of its own, ssh-keygen has no terminal to ask on.
    detached: unattended,
    timeout: unattended ? UNATTENDED_TIMEOUT_MS : undefined,
    cancelSignal: signal,
    reject: false,
  });
  signal?.throwIfAborted();
  if (!failed) return stdout;
  const remedy = unattended
    ? 'If the key wants a passphrase, unlock it in ssh-agent or gpg-agent, or run "ouroboros land" in a terminal.'
    : 'Check that `git commit -S` works here, and land again.';
  throw new Refused('signing', `git could not sign a commit. ${remedy}`, {
    output: printable(stderr).slice(-1000).trim(),
  });
}

/** gpg-agent opens its own window for a passphrase, unless gpg's command line forbids it. */
function withoutPinentry({ folder }: Scratch, gpg: UserSettings['gpg']): string[] {
  if (!gpg || !/^gpg(2|sm)?$/.test(basename(gpg.program))) return [];
  const wrapper = join(folder, 'gpg');
  mkdirSync(folder, { recursive: true });
  writeFileSync(wrapper, `#!/bin/sh\nexec ${commandLine(gpg.program)} --batch --pinentry-mode error "$@"\n`, {
    mode: 0o700,
  });
  return ['-c', `${gpg.key}=${wrapper}`];
}
