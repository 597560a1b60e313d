import { execa } from 'execa';
import type { Environment } from '../store/environment.ts';
import { fields, tryGit } from '../workspace/git/command.ts';
import type { Repository } from './github/client.ts';
import { gh } from './github/gh.ts';
import { ForgeError } from './problem.ts';

/** Where a pull request goes. The two remotes differ when the user pushes to a fork. */
export interface Destination {
  baseRemote: string;
  pushRemote: string;
  /** The base's name on its remote. */
  base: string;
  /** `null` when the remote is not on a GitHub that `gh` knows. `headOwner` owns the repository that is pushed to. */
  github: { repository: Repository; headOwner: string } | null;
}

const TIMEOUT_MS = 10_000;

/** Reads the repository's own settings for the branch `base`, and asks no server. */
export async function findDestination(root: string, base: string, env: Environment): Promise<Destination> {
  const remotes = fields(await tryGit(root, ['remote']), '\n');
  const config = (key: string): Promise<string | null> => tryGit(root, ['config', '--get', key]);
  const known = (...names: (string | null | undefined)[]): string | undefined =>
    names.find((name): name is string => remotes.includes(name ?? ''));
  const tracked = known(await config(`branch.${base}.remote`));
  const baseRemote = known(tracked, 'origin', remotes.length === 1 ? remotes[0] : null);
  if (!baseRemote) {
    const text =
      remotes.length === 0
        ? 'A pull request needs a remote, and this repository has none. Add one with "git remote add origin URL".'
        : `A pull request needs a remote, and ${base} follows none of ${remotes.join(', ')}. Choose one with "git branch --set-upstream-to REMOTE/${base} ${base}".`;
    throw new ForgeError('blocked', text);
  }
  const pushRemote = known(await config(`branch.${base}.pushRemote`), await config('remote.pushDefault')) ?? baseRemote;
  const upstream = tracked && (await config(`branch.${base}.merge`))?.replace(/^refs\/heads\//, '');
  const fetched = await repositoryOf(root, baseRemote, env);
  const pushed = pushRemote === baseRemote ? fetched : await repositoryOf(root, pushRemote, env);
  const repository = namedRepository(env) ?? fetched;
  const github = repository && { repository, headOwner: (pushed ?? repository).owner };
  return { baseRemote, pushRemote, base: upstream || base, github };
}

/** The repository whose issues are meant, chosen as `gh` chooses: a fork's `upstream` comes before `origin`. */
export async function findIssueRepository(root: string, env: Environment): Promise<Repository> {
  const named = namedRepository(env);
  if (named) return named;
  const remotes = fields(await tryGit(root, ['remote']), '\n');
  const resolved = await tryGit(root, ['config', '--get-regexp', '^remote\\..*\\.gh-resolved$', '^base$']);
  const preferred = [/^remote\.(.+)\.gh-resolved /.exec(resolved ?? '')?.[1] ?? '', 'upstream', 'github', 'origin'];
  for (const remote of new Set([...preferred.filter((name) => remotes.includes(name)), ...remotes])) {
    const repository = await repositoryOf(root, remote, env);
    if (repository) return repository;
  }
  const text =
    'No remote of this repository is on a GitHub that gh is logged in to. Add one, or set GH_REPO to OWNER/NAME.';
  throw new ForgeError('blocked', text);
}

export function notGitHub({ baseRemote }: Destination): string {
  return `The remote ${baseRemote} is not on a GitHub that gh is logged in to`;
}

/** `GH_REPO` overrides the remote, as it does for `gh`. */
function namedRepository({ GH_REPO = '', GH_HOST }: Environment): Repository | null {
  const [, host = GH_HOST || 'github.com', owner, name] =
    /^(?:(\w[\w.:-]*)\/)?([\w.-]+)\/([\w.-]+)$/.exec(GH_REPO) ?? [];
  return owner && name ? { host, owner, name } : null;
}

/** The URL is tried as it is written, and as `insteadOf` rewrites it. */
async function repositoryOf(root: string, remote: string, env: Environment): Promise<Repository | null> {
  const written = await tryGit(root, ['config', '--get', `remote.${remote}.url`]);
  for (const url of new Set([written, await tryGit(root, ['remote', 'get-url', '--', remote])])) {
    const parsed = parseRemoteUrl(url ?? '');
    if (!parsed) continue;
    const { ssh, ...repository } = parsed;
    if (await isGitHub(repository.host, env)) return repository;
    const host = ssh && (await sshHostName(repository.host, env));
    if (host && host !== repository.host && (await isGitHub(host, env))) return { ...repository, host };
  }
  return null;
}

export function parseRemoteUrl(url: string): (Repository & { ssh: boolean }) | null {
  const [, scheme, host, port = '', owner, name] =
    /^(?:([a-z+]+):\/\/)?(?:[^/]*@)?(\w[\w.-]*)(?:(:\d+)?\/|:\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  if (!host || !owner || !name || (!scheme && !url.includes(':'))) return null;
  const ssh = !scheme?.startsWith('http');
  return { host: withoutPrefix(host) + (ssh ? '' : port), owner, name, ssh };
}

function withoutPrefix(host: string): string {
  return host.toLowerCase().replace(/^(?:ssh|www)\.(?=github\.com$)/, '');
}

/** No request is made to find out, because `gh` would send its enterprise token to whatever host it is asked about. */
async function isGitHub(host: string, env: Environment): Promise<boolean> {
  if (host === 'github.com' || host.endsWith('.ghe.com') || host === env.GH_HOST?.toLowerCase()) return true;
  return (await gh(['config', 'get', 'user', '--host', host], { env, timeout: TIMEOUT_MS })).exitCode === 0;
}

/** The host that an alias in the user's ssh config stands for. */
async function sshHostName(alias: string, env: Environment): Promise<string | null> {
  const options = { env, extendEnv: false, stdin: 'ignore', reject: false, timeout: TIMEOUT_MS } as const;
  const { stdout = '' } = await execa('ssh', ['-G', alias], options);
  const name = /^hostname (\S+)$/m.exec(stdout)?.[1];
  return name ? withoutPrefix(name) : null;
}
