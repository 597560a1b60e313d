import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { secretsIn } from '../../../core/secrets/variables.ts';
import { isWithin, type SandboxPolicy } from '../../process/sandbox/policy.ts';
import type { Environment } from '../../store/environment.ts';
import { homePath } from '../../store/home.ts';
import { builtFile } from '../../store/installation.ts';
import { gitPathsOf } from './git-paths.ts';
import { type Guard, guardOf } from './guards.ts';
import { maskOf } from './masks.ts';
import {
  checkoutsOf,
  configuredPath,
  existingPaths,
  openedPaths,
  outsideVariables,
  realPath,
  type Site,
  userHome,
} from './paths.ts';
import {
  credentialPaths,
  PROJECT_SETTINGS,
  SETTINGS_FILES,
  SHELL_FILES,
  TEST_CACHES,
  TRUSTED_PROGRAMS,
} from './usual-paths.ts';
import { cacheEnvironment, gitVariables, withheldVariables } from './variables.ts';

export interface SandboxRequest extends Site {
  access: 'write' | 'read';
  /** The folder of the run's own package caches. */
  caches: string;
  temporal: string[];
  /** The environments of the run's other agents, which may keep their logins elsewhere. */
  accounts?: Environment[];
}

/** The path of a Unix socket can have only about a hundred bytes. */
const LONGEST_TEMP = 50;

/** The policy for one command, from the checkout as it stands, and what to check when the command has ended. */
export async function planSandbox(request: SandboxRequest): Promise<{ policy: SandboxPolicy; guards: Guard[] }> {
  const site = { ...request, dir: realPath(request.dir) };
  const { dir, sandbox, env, access, temporal } = site;
  const [home, ownHome, caches] = [userHome(env), realPath(homePath()), realPath(site.caches)];
  const git = await gitPathsOf(dir, home);
  const isOwn = (path: string): boolean => isWithin(path, ownHome) && !isWithin(path, dir);
  const [write, read] = [openedPaths('write', site), openedPaths('read', site)].map((paths) =>
    paths.filter((path) => !isOwn(path)),
  ) as [string[], string[]];

  const isOpened = (path: string): boolean => write.includes(path) || read.includes(path);
  const hidden = checkoutsOf(site).flatMap((root) =>
    sandbox.hide.map((path) => configuredPath(path, { ...site, dir: root })),
  );
  const accounts = [env, { HOME: homedir() }, ...(site.accounts ?? [])];
  const usual = existingPaths(accounts.flatMap((each) => credentialPaths(userHome(each), each)));
  // A pool's worker has a home inside the user's.
  const homes = new Set([ownHome, ownHome.replace(/\/pools\/[^/]+$/, '')]);
  const hide = [...homes, ...existingPaths(hidden), ...usual.filter((path) => !isOpened(path))];

  const programFolders = (env.PATH ?? '').split(delimiter).map((folder) => resolve(dir, folder));
  const guarded = [
    ...[...git.folders, ...git.configs, ...git.others],
    // The user may open a harness's settings by name, for a project whose work they are.
    ...PROJECT_SETTINGS.map((name) => join(dir, name)).filter(
      (path) => !write.includes(path) || path.endsWith('/.git'),
    ),
    ...programFolders.flatMap((folder) => TRUSTED_PROGRAMS.map((name) => join(folder, name))),
    ...hidden.filter(existsSync),
  ].filter((path) => path !== dir);
  const readOnly = outermost(
    existingPaths([...guarded, dirname(builtFile('ouroboros.js'))]).filter((path) => !isWithin(dir, path)),
  );
  // What changes inside a read-only folder is the user's doing.
  const guards = [...new Set([...guarded, ...guarded.map(realPath)])].filter(
    (path) => isWithin(path, dir) && !readOnly.some((folder) => isBelow(path, folder)),
  );

  const secrets = secretsIn(env);
  const files = (paths: string[]): string[] =>
    existingPaths(paths.map((path) => resolve(home, path))).filter(
      (path) => !isOpened(path) && (git.configs.includes(path) || !hide.some((folder) => isWithin(path, folder))),
    );
  const outside = outsideVariables(site);
  const policy: SandboxPolicy = {
    write: [caches, ...(access === 'write' ? [dir, ...write] : write.filter((path) => !isWithin(path, dir)))],
    // `sandbox.write` may name a folder above the checkout.
    readOnly: access === 'read' && write.some((path) => isBelow(dir, path)) ? outermost([dir, ...readOnly]) : readOnly,
    hide,
    read: existingPaths([
      dir,
      ...(site.otherCheckouts ?? []),
      ...git.folders,
      homePath('bin'),
      homePath('builds'),
      ...read,
    ]),
    scratch: access === 'read' ? testCaches(dir) : [],
    masks: [
      ...files([...git.configs, ...SETTINGS_FILES]).flatMap((path) => maskOf(path, secrets)),
      ...files(SHELL_FILES).flatMap((path) => maskOf(path, secrets, ':')),
    ],
    network: sandbox.network,
    temporal,
    withheld: withheldVariables(env, sandbox.env),
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => name in outside)),
      ...cacheEnvironment(env, caches, [dir, ...write]),
      ...gitVariables(env, git, caches),
      ...(access === 'read' && !env.CARGO_TARGET_DIR && { CARGO_TARGET_DIR: join(caches, 'target') }),
      OUROBOROS_SANDBOX: '1',
    },
    outside,
    temp: newTempFolder([dir, ...write]),
  };
  // A folder to write in has to exist before it can be mounted.
  for (const path of write) if (!existsSync(path) && !isWithin(path, dir)) mkdirSync(path, { recursive: true });
  return { policy, guards: access === 'write' ? guards.map((path) => guardOf(dir, path)) : [] };
}

function outermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((other) => isBelow(path, other)));
}

function isBelow(path: string, folder: string): boolean {
  return path !== folder && isWithin(path, folder);
}

/** Vite makes its folder only while it loads a config, and fails if it cannot. */
function testCaches(dir: string): string[] {
  const modules = join(dir, 'node_modules');
  if (existsSync(join(modules, 'vite')) && realPath(modules) === modules && !existsSync(join(modules, '.vite-temp')))
    mkdirSync(join(modules, '.vite-temp'));
  return TEST_CACHES.map((name) => join(dir, name)).filter((path) => existsSync(path) && realPath(path) === path);
}

/** The library puts the proxy's socket in a shell line and a socat address, without quoting it. */
const PLAIN_PATH = /^[\w./+@-]+$/;

/** Not inside a writable folder, where the command could replace the proxy's sockets with links to others. */
function newTempFolder(writable: string[]): string {
  const isUsable = (folder: string): boolean =>
    folder.length <= LONGEST_TEMP &&
    PLAIN_PATH.test(folder) &&
    existsSync(folder) &&
    !writable.some((root) => isWithin(folder, root));
  const base = [tmpdir(), '/tmp', '/var/tmp'].map(realPath).find(isUsable);
  if (!base) throw new Error('The sandbox needs a temporary folder that is not in sandbox.write. Set TMPDIR to one.');
  return join(base, `ouroboros-${randomBytes(8).toString('hex')}`);
}
