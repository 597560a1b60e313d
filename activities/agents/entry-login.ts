import { isAbsolute, sep } from 'node:path';
import type { ChainEntry } from '../../core/chain-schema.ts';
import { referencesIn } from '../../core/config/entry-env.ts';
import { UsageError } from '../../core/errors.ts';
import { digest } from '../store/digest.ts';
import { variablesOf } from '../store/entry-environment.ts';
import type { Environment } from '../store/environment.ts';
import type { LoginVariables } from './harness/adapter.ts';
import { realFolder } from './harness/environment.ts';
import { adapterFor } from './harness/registry.ts';

const MAX_NAME = 30;

/**
 * Returns a function that gives an entry its `login`, if its `env` makes it another account than the shell's. One login
 * gets one name however it is spelled, and no two logins of a harness get the same. Bad input throws `UsageError`.
 */
export function loginResolver(shell: Environment): (entry: ChainEntry) => ChainEntry {
  const named: { harness: string; id: string; name: string }[] = [];
  return ({ login: _, ...entry }) => {
    if (Object.keys(entry.env).length === 0) return entry;
    requireReferences(entry, shell);
    const own = variablesOf(entry, shell);
    const { harness } = entry;
    const variables = adapterFor(harness).loginVariables(entry, { ...shell, ...own });
    const folder = otherFolder(entry, variables, shell, own);
    const keys = variables.keys.filter((name) => own[name]);
    const routes = variables.routes.filter((name) => name in own && own[name] !== (shell[name] ?? ''));
    if (!folder && keys.length + routes.length === 0) return entry;

    const id = digest(JSON.stringify([folder, [...keys, ...routes].sort().map((name) => [name, own[name]])]), 8);
    const known = named.filter((each) => each.harness === harness);
    const names = namesFor(entry, folder, keys, routes);
    const name =
      known.find((each) => each.id === id)?.name ??
      names.find((wanted) => !known.some((each) => each.name === wanted)) ??
      `${names[0]}-${id.slice(0, 4)}`;
    named.push({ harness, id, name });
    // Another address alone is a gateway to the shell's login.
    if (!folder && keys.length === 0) return { ...entry, login: { id, name, hides: [], billing: null } };
    return { ...entry, login: { id, name, hides: variables.overriding, billing: keys.length > 0 ? 'api' : 'auto' } };
  };
}

/** An empty key counts as unset, since the harness would pass over it and spend another login. */
function requireReferences({ harness, env }: ChainEntry, shell: Environment): void {
  const unset = [...new Set(Object.values(env).flatMap(referencesIn))].filter(
    (name) => !Object.hasOwn(shell, name) || shell[name] === '',
  );
  if (unset.length === 0) return;
  const [is, it] = unset.length > 1 ? ['are', 'them'] : ['is', 'it'];
  throw new UsageError(
    `The env of ${harness} needs ${unset.join(' and ')}, which ${is} unset or empty. Export ${it} in the shell that launches the run, or for a pool in the worker's.`,
  );
}

/** The entry's login folder, unless it is the shell's. */
function otherFolder(
  entry: ChainEntry,
  { folder }: LoginVariables,
  shell: Environment,
  own: Environment,
): string | null {
  if (!folder) return null;
  const path = own[folder.variable];
  if (path && !isAbsolute(path)) {
    throw new UsageError(
      `Expected an absolute path for ${folder.variable} in the env of ${entry.harness}, found "${entry.env[folder.variable]}", which would put the login in the checkout. Begin it with ~/ or /.`,
    );
  }
  const [usual, its] = [realFolder(folder.find(shell)), realFolder(folder.find({ ...shell, ...own }))];
  return its === usual ? null : its;
}

/** From best to worst: `work` for ~/.claude-work, a provider's host, the variable that holds the key. None is secret. */
function namesFor({ harness, env }: ChainEntry, folder: string | null, keys: string[], routes: string[]): string[] {
  const prefix = new RegExp(`^\\.?(?:${harness}(?:$|[-_.]))?`);
  const parts = (folder ?? '').split(sep).map((part) => part.replace(prefix, ''));
  const templates = [...keys, ...routes].map((name) => env[name] ?? '');
  return [
    parts.findLast((part) => part !== '' && part !== 'agent'),
    ...routes.map((name) => /^https?:\/\/([\w.-]+)(?::\d+)?(?:\/|$)/.exec(env[name] ?? '')?.[1]),
    // A secret that is written in the file has a made-up variable.
    ...templates.flatMap(referencesIn).filter((name) => !name.startsWith('OUROBOROS_ENTRY_')),
    keys.length > 0 ? 'key' : (routes[0] ?? 'login'),
  ].flatMap((name) => (name ? name.replace(/[^\p{L}\p{N}_.-]+/gu, '-').slice(0, MAX_NAME) : []));
}
