// What the loop runs outside the sandbox must take no code from where agents can write.

import { existsSync } from 'node:fs';
import { commandLine } from '../../../core/shell.ts';
import type { StoredCommands } from '../../process/sandbox/policy.ts';
import { type Environment, savedEnvironment } from '../../store/environment.ts';
import { writeJson } from '../../store/files.ts';
import { builtFile } from '../../store/installation.ts';
import { type Launch, readLaunch } from '../../store/launch.ts';
import { fields, tryGit, withGitEnvironment } from '../git/command.ts';
import { outsideVariables } from './paths.ts';
import { planSandbox, type SandboxRequest } from './plan.ts';
import { sandboxFolder, sandboxRequestOf } from './request.ts';

const DRIVERS = String.raw`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$`;
/** These need to write in `.git`, or a key, and take no code from the tree. */
const TRUSTED_DRIVER = /^"?git[- ](?:lfs|crypt|annex)"? [\w %-]+$|^(?:cat|true|false)$/;
const PLACEHOLDERS: Record<string, string> = { clean: 'f', smudge: 'f', driver: 'OABLPSXY' };

/** The launch's environment, for the loop's own git commands. */
export async function launchEnvironment(runId: string): Promise<Environment> {
  const [launch, env] = [readLaunch(runId), savedEnvironment(runId)];
  if (!launch?.config.sandbox.enabled) return env;
  return outsideEnvironment(sandboxRequestOf(launch, env), sandboxFolder(runId, 'filters.json'));
}

/** For git work on a run's tree before or after its launch, when no environment is saved. */
export async function withOutsideGit<T>(launch: Launch, env: Environment, work: () => Promise<T>): Promise<T> {
  const { runId, origin, dir, config } = launch;
  if (!config.sandbox.enabled) return work();
  const request = { ...sandboxRequestOf(launch, env), dir: existsSync(dir) ? dir : origin, otherCheckouts: [origin] };
  return withGitEnvironment(await outsideEnvironment(request, sandboxFolder(runId, 'filters.json')), work);
}

/** An environment in which git is not found in a writable folder, and runs its filters and merge drivers in the sandbox. */
export async function outsideEnvironment(request: SandboxRequest, file: string): Promise<Environment> {
  const env: Environment = { ...request.env, ...outsideVariables(request) };
  const listing = await withGitEnvironment(env, () => tryGit(request.dir, ['config', '-z', '--get-regexp', DRIVERS]));
  const defined = new Map(fields(listing).map((entry) => entry.split(/\n(.*)/s) as [string, string]));
  const drivers = [...defined].filter(([, command]) => command && !TRUSTED_DRIVER.test(command));
  if (drivers.length === 0) return env;

  const { policy } = await withGitEnvironment(env, () => planSandbox({ ...request, access: 'read' }));
  const commands = drivers.map(([, command]) => command);
  writeJson(file, { policy, commands } satisfies StoredCommands);
  const settings = drivers.flatMap(([key], index) => {
    const [, name = '', kind = ''] = /^(.*)\.(\w+)$/s.exec(key) ?? [];
    const placeholders = [...(PLACEHOLDERS[kind] ?? '')].map((letter) => ` ${letter}=%${letter}`).join('');
    const wrapped = wrappedCommand(file, index);
    const own = [key, `${placeholders ? wrapped.replaceAll('%', '%%') : wrapped}${placeholders}`];
    if (kind === 'driver') return [own];
    // Otherwise git would commit the unfiltered text when the sandbox keeps the filter from working.
    const lacking = ['clean', 'smudge'].filter((side) => !defined.has(`${name}.${side}`));
    return [own, [`${name}.required`, 'true'], ...lacking.map((side) => [`${name}.${side}`, 'cat'])];
  });
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [index, [key = '', value = '']] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${first + index}`] = key;
    env[`GIT_CONFIG_VALUE_${first + index}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(first + settings.length) };
}

/** The shell command that runs one of the stored commands in the sandbox. It needs the outside environment. */
export function wrappedCommand(file: string, index: number): string {
  return commandLine(process.execPath, builtFile('sandboxed.js'), file, String(index));
}
