import { isMap } from '../../../../core/is-map.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import { type Fields, fields, merge, string } from '../stream/fields.ts';
import { overriding } from './config.ts';

/** A sandbox mode, or the `-c` arguments that select a permission profile. With neither, the role's `args` choose. */
export interface Sandbox {
  mode: string | undefined;
  args: string[];
}

const CHOOSES_SANDBOX = /^(?:-s|--sandbox|--approve-for-me|--dangerously-bypass-approvals-and-sandbox)/;
const READ_PROFILE = 'ouroboros-read';
const MAX_PROFILE_DEPTH = 16;

/** A sandbox mode replaces the user's permission profile, so a profile that denies paths is used instead of one. */
export function sandboxFor({ entry, access }: Pick<TurnRequest, 'entry' | 'access'>, config: Fields): Sandbox {
  const profile = string(config.default_permissions);
  const filesystem = deniedPaths(filesystemOf(fields(config.permissions), profile));
  if (access === 'read') {
    if (!filesystem) return { mode: 'read-only', args: [] };
    const permissions = { [READ_PROFILE]: { extends: ':read-only', filesystem } };
    return { mode: undefined, args: overriding({ permissions, default_permissions: READ_PROFILE }) };
  }
  // Codex refuses two choices of sandbox, so the user's own for the actor replaces ours.
  if (entry.args.some((arg) => CHOOSES_SANDBOX.test(arg))) return { mode: undefined, args: [] };
  if (!filesystem) return { mode: 'danger-full-access', args: [] };
  return { mode: undefined, args: overriding({ default_permissions: profile }) };
}

/** Codex's own sandbox cannot start inside ours, which does its work. `home` is the only folder of Codex's that is writable. */
export function insideSandbox(home: string): Sandbox {
  return { mode: 'danger-full-access', args: overriding({ sqlite_home: home }) };
}

/** Why Codex, set up as it is, cannot run inside our sandbox. */
export function nestingProblem(args: string[], config: Fields): string | null {
  const remedy = "Codex's own sandbox cannot start inside Ouroboros's.";
  if (args.some((arg) => CHOOSES_SANDBOX.test(arg))) return `${remedy} Take the choice of a sandbox out of "args".`;
  if (!deniedPaths(filesystemOf(fields(config.permissions), string(config.default_permissions)))) return null;
  return `${remedy} So its permission profile would deny nothing. List the profile's paths in sandbox.hide, and give the role "args: [-c, default_permissions=:workspace]".`;
}

function filesystemOf(profiles: Fields, name: string, depth = 0): Fields {
  if (!isMap(profiles[name]) || depth > MAX_PROFILE_DEPTH) return {};
  const profile = fields(profiles[name]);
  return merge(filesystemOf(profiles, string(profile.extends), depth + 1), fields(profile.filesystem));
}

/** The table with only its deny entries, or `null` if it has none. */
function deniedPaths(table: Fields): Fields | null {
  const denied = Object.entries(table).flatMap(([path, access]) => {
    const kept = isMap(access) ? deniedPaths(access) : /^(?:deny|none)$/.test(string(access)) && access;
    return kept ? [[path, kept]] : [];
  });
  return denied.length > 0 ? Object.fromEntries(denied) : null;
}
