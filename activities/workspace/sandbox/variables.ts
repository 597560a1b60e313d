import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { isPlaceholder, secrecyOf } from '../../../core/secrets/names.ts';
import { secretsIn } from '../../../core/secrets/variables.ts';
import { isWithin } from '../../process/sandbox/policy.ts';
import type { Environment } from '../../store/environment.ts';
import type { GitPaths } from './git-paths.ts';
import { realPath, userHome } from './paths.ts';
import { cacheVariables } from './usual-paths.ts';

/** These lead to a login, or to the cluster, without holding a secret themselves. */
const LEADS_TO_LOGIN =
  /^(?:SSH_(?:AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_ASKPASS|GPG_AGENT_INFO|AWS_ACCESS_KEY_ID|TEMPORAL_\w+)$/;
const GIT_SETTING = /^GIT_CONFIG_(?:COUNT|KEY_\d+|VALUE_\d+|PARAMETERS)$/;

/** The names of the secret variables, but for those that are let in. */
export function withheldVariables(env: Environment, letIn: string[]): string[] {
  const secret = new Set(secretsIn(env).map(({ name }) => name));
  const isSecret = ([name, value]: [string, string]): boolean =>
    secret.has(name) || LEADS_TO_LOGIN.test(name) || (secrecyOf(name) === 'secret' && !isPlaceholder(value));
  return Object.entries(env)
    .filter(isSecret)
    .map(([name]) => name)
    .filter((name) => !letIn.includes(name) && !GIT_SETTING.test(name));
}

/** Points package managers at the run's own caches. One that the user has made writable stays where it is. */
export function cacheEnvironment(env: Environment, caches: string, writable: string[]): Environment {
  const isOpen = (path: string | undefined): boolean =>
    Boolean(path) && writable.some((root) => isWithin(realPath(path ?? ''), root));
  const userCache = env.XDG_CACHE_HOME || join(userHome(env), '.cache');
  // Browsers that the user has installed for tests are kept in the cache folder, and are only read.
  const browsers = join(userCache, 'ms-playwright');
  mkdirSync(caches, { recursive: true, mode: 0o700 });
  return {
    ...Object.fromEntries(cacheVariables(caches).filter(([name]) => !isOpen(env[name]))),
    ...(!env.PLAYWRIGHT_BROWSERS_PATH && existsSync(browsers) && { PLAYWRIGHT_BROWSERS_PATH: browsers }),
  };
}

/** Settings with which git works in a read-only repository, and refuses a push even to a remote that asks for no login. */
export function gitVariables(env: Environment, { remotes, pushUrls, folders }: GitPaths, caches: string): Environment {
  const given = Array.from({ length: Math.min(Number(env.GIT_CONFIG_COUNT) || 0, 100) }, (_, index) => [
    env[`GIT_CONFIG_KEY_${index}`] ?? '',
    env[`GIT_CONFIG_VALUE_${index}`] ?? '',
  ]);
  const holdsLogin = ([key = '', value = '']: string[]): boolean =>
    /extraheader$/i.test(key) || /\/\/[^/]*@/.test(key) || secretsIn({ key, value }).length > 0;
  const refusing = (key: string, url: string): string[] => [
    `url.the-sandbox-cannot-push://.${key}`,
    url.replace(/^(https?:\/\/)[^/@]+@/, '$1'),
  ];
  const settings = [
    ...given.map((setting) => (holdsLogin(setting) ? ['ouroboros.withheld', ''] : setting)),
    ...remotes.map((url) => refusing('pushInsteadOf', url)),
    // Git applies only `insteadOf` to a remote's `pushurl`.
    ...pushUrls.map((url) => refusing('insteadOf', url)),
    ...(folders.some((folder) => existsSync(join(folder, 'lfs'))) ? [['lfs.storage', join(caches, 'lfs')]] : []),
  ];
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    ...Object.fromEntries(variables),
    ...{ GIT_CONFIG_COUNT: String(settings.length), GIT_CONFIG_PARAMETERS: '', GIT_OPTIONAL_LOCKS: '0' },
  };
}
