// With `sandbox` on, a landing's hooks, checks and filters run code that the agents wrote, so they are confined too.

import { cpSync, existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { commandLine } from '../../../core/shell.ts';
import { readPlainFile } from '../../process/sandbox/harness-home.ts';
import type { StoredCommands } from '../../process/sandbox/policy.ts';
import type { Environment } from '../../store/environment.ts';
import { listFolder, writeJson, writeWhole } from '../../store/files.ts';
import { homeFolder } from '../../store/home.ts';
import type { Launch } from '../../store/launch.ts';
import { git } from '../git/command.ts';
import { commonDirOf, gitDirOf } from '../git/git-folder.ts';
import { outsideEnvironment, wrappedCommand } from '../sandbox/outside.ts';
import { planSandbox, type SandboxRequest } from '../sandbox/plan.ts';
import { markSandboxUsed, sandboxRequestOf, temporalEndpoints } from '../sandbox/request.ts';
import { enforceGuards, removeFolder, SET_ASIDE } from '../sandbox/turn.ts';
import type { RunSource } from './source.ts';

/** `env` is for git and for signing. `sandbox` is for `confineCommand`. */
export interface Confinement {
  env: Environment;
  sandbox?: SandboxRequest;
}

export async function withConfinement<T>(
  { root, checkouts, config, view }: RunSource,
  { env, launch }: { env: Environment; launch: Launch | null },
  work: (confinement: Confinement) => Promise<T>,
): Promise<T> {
  if (!config.sandbox.enabled) return work({ env });
  if (launch) markSandboxUsed(launch.runId);
  const folder = mkdtempSync(join(homeFolder('landings'), 'sandbox-'));
  const sandbox: SandboxRequest = {
    caches: join(folder, 'caches'),
    ...(launch && sandboxRequestOf(launch, env)),
    ...{ dir: root, otherCheckouts: checkouts, sandbox: config.sandbox, env, access: 'write' },
    temporal: temporalEndpoints(view, env),
  };
  try {
    return await work({ sandbox, env: await outsideEnvironment(sandbox, join(folder, 'filters.json')) });
  } finally {
    await removeFolder(folder);
  }
}

const MESSAGE = 'COMMIT_EDITMSG';

/** The line that runs `line` inside the sandbox, in the worktree `dir`, and what to call when it has ended. */
export async function confineCommand(
  { folder, dir, sandbox }: { folder: string; dir: string; sandbox: SandboxRequest },
  line: string,
  isHook: boolean,
): Promise<{ line: string; finish(): Promise<void> }> {
  const { policy, guards } = await planSandbox({ ...sandbox, dir });
  const [real, own] = [gitDirOf(dir), join(folder, 'git')];
  if (isHook) {
    await copyRepository(dir, own);
    policy.write.push(own);
    policy.masks.push({ path: join(dir, '.git'), text: `gitdir: ${own}\n` });
    policy.env.GIT_INDEX_FILE = join(own, 'index');
  } else policy.env.HUSKY = '0';
  const command = isHook ? line.replace(commandLine(join(real, MESSAGE)), () => commandLine(join(own, MESSAGE))) : line;
  const file = join(folder, 'command.json');
  writeJson(file, { policy, commands: [command] } satisfies StoredCommands);
  return {
    line: `exec ${wrappedCommand(file, 0)}`,
    async finish() {
      await enforceGuards(dir, guards, join(folder, SET_ASIDE));
      // A command that was killed has left its temporary folder.
      for (const name of listFolder(dirname(policy.temp)).filter((each) => each.startsWith(basename(policy.temp))))
        await removeFolder(join(dirname(policy.temp), name));
      if (command !== line) writeFileSync(join(real, MESSAGE), messageIn(own));
    },
  };
}

/** Hooks stage and stash, and the real repository is read-only. This one borrows its objects, and is never read outside. */
async function copyRepository(dir: string, copy: string): Promise<void> {
  const [real, common] = [gitDirOf(dir), commonDirOf(dir)];
  const [refs, branch, format] = await Promise.all([
    git(dir, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
    git(dir, ['symbolic-ref', 'HEAD']),
    git(dir, ['rev-parse', '--show-object-format']),
  ]);
  const config = [
    `[include]\npath = ${JSON.stringify(join(common, 'config'))}`,
    `[core]\nrepositoryformatversion = 1\nbare = false\n[extensions]\nobjectformat = ${format}`,
  ];
  await removeFolder(copy);
  const files = {
    ...{ HEAD: `ref: ${branch}`, 'packed-refs': refs, 'refs/heads/.keep': '', config: config.join('\n') },
    'objects/info/alternates': join(common, 'objects'),
  };
  for (const [name, text] of Object.entries(files)) writeWhole(join(copy, name), `${text}\n`);
  const own = listFolder(real).filter((name) => /^(?:index$|sharedindex\.)/.test(name) || name === MESSAGE);
  for (const name of own) cpSync(join(real, name), join(copy, name), { preserveTimestamps: true });
  for (const name of ['info', 'shallow'].filter((each) => existsSync(join(common, each))))
    cpSync(join(common, name), join(copy, name), { recursive: true });
}

/** A link in its place could put a hidden file into a commit's message. */
function messageIn(gitDir: string): string {
  try {
    return readPlainFile(join(gitDir, MESSAGE));
  } catch {
    return '';
  }
}
