import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROLES } from '../../core/chain.ts';
import { CONFIG_FILE, type Config, defaultConfig } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { isInstalled } from '../agents/harness/program.ts';
import { isWithin } from '../process/sandbox/policy.ts';
import { startTurn, watchTurn } from '../process/start-turn.ts';
import type { Environment } from '../store/environment.ts';
import { readText } from '../store/files.ts';
import { homePath } from '../store/home.ts';
import { shellEntry } from '../workspace/run-command.ts';
import {
  configuredPath,
  openedPaths,
  outsideVariables,
  realPath,
  type Site,
  userHome,
} from '../workspace/sandbox/paths.ts';
import { planSandbox } from '../workspace/sandbox/plan.ts';

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', bash: 'bash' };
const PROBE_TIMEOUT_MS = 30_000;
/** Turns are started by the host, so this says nothing of them. One that cannot be confined fails, and does not run. */
export const UNTRIED =
  'No trial command could be started from this shell, as happens inside an agent\'s own sandbox. To try it, run "ouroboros doctor" in a terminal.';

const ONLY_FOR_SERVERS =
  'is only for a server that writes nothing in the checkout: the loop would undo some of that, and commit the rest as your own edits. A long build or a training run needs no setting, since the actor starts it as a job.';

/** Throws `UsageError` if the config asks for a sandbox that cannot be had. Otherwise returns what the user should know. */
export async function requireSandbox(
  config: Config,
  dir: string,
  env: Environment,
  why = 'is asked for',
): Promise<string[]> {
  const keeping = ROLES.filter((role) => config.roles[role].keep_background).map(
    (role) => `roles.${role}.keep_background`,
  );
  if (!config.sandbox.enabled) return keeping.map((key) => `${key} ${ONLY_FOR_SERVERS}`);
  const site = { dir, sandbox: config.sandbox, env };
  checkPaths(site);
  const problem = await sandboxProblem({ ...env, ...outsideVariables(site) });
  if (problem === UNTRIED) return [`The sandbox is on. ${UNTRIED}`];
  if (problem) {
    throw new UsageError(
      `The sandbox ${why}, and cannot run here. ${problem} To run without it, set "sandbox: false" in ${CONFIG_FILE} and leave out --sandbox.`,
    );
  }
  return keeping.map((key) => `${key} has no effect: in the sandbox, every process ends with its turn.`);
}

/** Runs a command in the sandbox, as a turn would. Returns why that failed and the remedy, or `null`. */
export async function sandboxProblem(env: Environment): Promise<string | null> {
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (isInstalled(program, env) ? [] : name));
  if (process.platform === 'linux' && missing.length > 0)
    return `Install ${missing.join(' and ')}, as with "sudo apt install ${missing.join(' ')}".`;

  const root = realPath(mkdtempSync(join(tmpdir(), 'ouroboros-probe-')));
  const [dir, folder] = [join(root, 'checkout'), join(root, 'turn')];
  mkdirSync(dir);
  const request = { dir, sandbox: defaultConfig().sandbox, env, caches: join(root, 'caches'), temporal: [] };
  const { policy } = await planSandbox({ ...request, access: 'write' });
  try {
    const entry = shellEntry('touch inside && { touch ../outside 2>/dev/null; true; }');
    const starting = startTurn(folder, {
      request: {
        entry,
        access: 'write',
        prompt: '',
        asGoal: false,
        resume: null,
        billing: 'auto',
        allowOverage: false,
      },
      ...{ cwd: dir, env, timeoutMs: PROBE_TIMEOUT_MS, idleTimeoutMs: null, keepBackground: false },
      sandbox: { ...policy, harnessHome: join(root, 'home') },
    });
    const hasStarted = await starting.then(
      () => true,
      () => false,
    );
    if (!hasStarted) return UNTRIED;
    const state = await watchTurn(folder, new AbortController().signal);
    const outcome = state.kind === 'finished' ? state.result.outcome : { kind: 'lost', detail: 'It was killed' };
    if ('detail' in outcome)
      return `A trial command failed: ${oneLine(outcome.detail, 300).replace(/\.$/, '')}. ${remedy()}`;
    return existsSync(join(dir, 'inside')) && !existsSync(join(root, 'outside'))
      ? null
      : 'A trial command was not confined to its folder.';
  } finally {
    for (const each of [root, policy.temp]) rmSync(each, { recursive: true, force: true });
  }
}

function remedy(): string {
  const setting = (name: string): string | undefined => readText(`/proc/sys/${name.replace('.', '/')}`)?.trim();
  const change = (name: string, value: number): string =>
    `Allow user namespaces with "sudo sysctl -w ${name}=${value}", and keep that in /etc/sysctl.d.`;
  if (process.platform !== 'linux') return 'It needs sandbox-exec, which cannot run inside another sandbox.';
  const apparmor = 'kernel.apparmor_restrict_unprivileged_userns';
  if (setting(apparmor) === '1') return change(apparmor, 0);
  if (setting('kernel.unprivileged_userns_clone') === '0') return change('kernel.unprivileged_userns_clone', 1);
  if (setting('user.max_user_namespaces') === '0') return change('user.max_user_namespaces', 15_000);
  return 'It needs user namespaces, which a container must be started with, and as root CAP_SETFCAP.';
}

function checkPaths(site: Site): void {
  const [home, ownHome] = [realPath(userHome(site.env)), realPath(homePath())];
  if (isWithin(home, realPath(site.dir)))
    throw new UsageError(
      `The sandbox would leave all of ${site.dir} writable, which holds your home. Work in a folder below it.`,
    );
  for (const key of ['write', 'read'] as const) {
    for (const written of site.sandbox[key]) {
      const path = realPath(configuredPath(written, site));
      const fault = (text: string): UsageError => new UsageError(`sandbox.${key}: "${written}" ${text}`);
      if (!openedPaths(key, site).includes(path))
        throw fault(`is a link in a writable folder, and leads out of it. If you mean ${path}, name that.`);
      if (isWithin(path, ownHome) && !isWithin(path, realPath(site.dir)))
        throw fault("is in Ouroboros's home, which stays hidden. Take it out.");
      if (key === 'write' && isWithin(home, path))
        throw fault('holds your home, and so the files that your shell runs. Name the folders that are needed.');
    }
  }
}
