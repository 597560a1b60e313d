import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { isMap } from '../../../../core/is-map.ts';
import type { Environment } from '../../../store/environment.ts';
import { mainCheckout, readSettings, settingsFolder } from '../environment.ts';
import { takeFlag } from '../program.ts';
import { type Fields, fields, merge, string } from '../stream/fields.ts';

export const SYSTEM_FOLDER = '/etc/codex';

export function codexHome(env: Environment): string {
  return settingsFolder(env, 'CODEX_HOME', '.codex');
}

/** The config that a turn with these arguments gets from `home` and the administrator. `project` is a layer of it. */
export function effectiveConfig(home: string, args: string[], project: Fields = {}): Fields {
  const base = merge(readToml(SYSTEM_FOLDER, 'config.toml'), readToml(home, 'config.toml'));
  const profile = profileIn(args);
  const layers = [
    // Older releases keep their profiles in tables of config.toml.
    fields(fields(base.profiles)[profile ?? string(base.profile)]),
    profile ? readToml(home, `${profile}.config.toml`) : {},
    project,
    ...takeFlag(args, '--config', '-c').values.map(parseOverride),
    readToml(SYSTEM_FOLDER, 'managed_config.toml'),
  ];
  return layers.reduce(merge, base);
}

/** The project's own config, which Codex reads only if the user trusts the project. */
export function projectConfig(home: string, cwd: string): Fields {
  const projects = fields(effectiveConfig(home, []).projects);
  const trusted = fields(projects[cwd] ?? projects[mainCheckout(cwd)]).trust_level === 'trusted';
  return trusted ? readToml(cwd, '.codex/config.toml') : {};
}

/** Codex files a keyring login under the path of its home, so a copy of the home would be logged out. */
export function usesKeyring(home: string): boolean {
  return mayUseKeyring(home) && !existsSync(join(home, 'auth.json'));
}

export function mayUseKeyring(home: string): boolean {
  return /keyring|auto/.test(string(effectiveConfig(home, []).cli_auth_credentials_store));
}

export function profileIn(args: string[]): string | undefined {
  return takeFlag(args, '--profile', '-p').values.at(-1);
}

/** `-c` arguments that set these keys. */
export function overriding(values: Fields): string[] {
  return Object.entries(values).flatMap(([key, value]) => ['-c', `${key}=${inlineToml(value)}`]);
}

/** If the file does not parse, Codex reports that itself. */
export function readToml(folder: string, name: string): Fields {
  return tomlFields(readSettings(folder, name)) ?? {};
}

function tomlFields(text: string): Fields | null {
  try {
    return parseToml(text, { integersAsBigInt: 'asNeeded' });
  } catch {
    return null;
  }
}

/** A value that is not TOML is a string. */
function parseOverride(override: string): Fields {
  const quoted = override.replace(/=(.*)/s, (_, value) => `=${JSON.stringify(value)}`);
  return tomlFields(override) ?? tomlFields(quoted) ?? {};
}

function inlineToml(value: unknown): string {
  if (!isMap(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`);
  return `{${pairs.join(',')}}`;
}
