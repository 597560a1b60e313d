import { join } from 'node:path';
import { readSettings } from '../environment.ts';
import { causeOf, failedStart, type Inspect, listed } from '../inspection.ts';
import { ask, option, type Reply, takeFlag } from '../program.ts';
import { type Fields, fields, parseFields, string } from '../stream/fields.ts';
import {
  codexHome,
  effectiveConfig,
  overriding,
  profileIn,
  projectConfig,
  readToml,
  SYSTEM_FOLDER,
  usesKeyring,
} from './config.ts';
import { execArgs } from './invoke.ts';
import { nestingProblem, sandboxFor } from './sandbox.ts';

const NEEDS_SANDBOX =
  'To run the actor in a sandbox that the requirements allow, give its role "args: [-s, workspace-write]".';
const NEEDS_NAMESPACES =
  'It needs user namespaces: on Ubuntu, install bubblewrap and its AppArmor profile; in a container, allow them. Or give the role to another harness.';
const NO_KEYRING =
  'Codex keeps its login in a keyring, which the sandbox cannot reach. Set cli_auth_credentials_store = "file" and log in again.';
const KEYRING =
  'Codex keeps its login in a keyring, so its critic and scribe use your Codex settings as they are, not as they were at the launch, and ignore your .rules files. To change that, set cli_auth_credentials_store = "file" and log in again.';

export const inspect: Inspect = async ({ entry, access, sandboxed }, { cwd, env }) => {
  const home = codexHome(env);
  const config = effectiveConfig(home, entry.args, projectConfig(home, cwd));
  const obstacle =
    sandboxed && (usesKeyring(home) && !env.CODEX_API_KEY ? NO_KEYRING : nestingProblem(entry.args, config));
  if (obstacle) return { problem: obstacle, notes: [] };
  const sandbox = sandboxed ? { mode: 'danger-full-access', args: [] } : sandboxFor({ entry, access }, config);
  const mode = sandbox.mode ?? takeFlag(entry.args, '--sandbox', '-s').values.at(-1);
  const isSandboxed = mode ? mode !== 'danger-full-access' : sandbox.args.length > 0;
  const sandboxArgs = [
    ...option('-p', profileIn(entry.args)),
    ...takeFlag(entry.args, '--config', '-c').values.flatMap((value) => ['-c', value]),
    ...(mode ? overriding({ sandbox_mode: mode }) : sandbox.args),
  ];
  const [start, command] = await Promise.all([
    // Codex checks its flags, config and requirements before it looks for the prompt, which is empty.
    ask('codex', [...execArgs(entry, sandbox), '-'], env, cwd),
    isSandboxed ? ask('codex', ['sandbox', ...sandboxArgs, '--', 'true'], env, cwd) : null,
  ]);
  const notes =
    access === 'read'
      ? [usesKeyring(home) && KEYRING]
      : [sandbox.args.length > 0 && profileNote(config), ...hookNotes(home, cwd, config)];
  return { problem: problemOf(start, command), notes: notes.flatMap((note) => note || []) };
};

function problemOf(start: Reply, command: Reply | null): string | null {
  if (!start.ok && !/no prompt provided/i.test(start.stderr)) {
    const isForbidden = /requirements do not allow.*danger-full-access/.test(start.stderr);
    return failedStart('Codex', start, isForbidden ? NEEDS_SANDBOX : undefined);
  }
  if (!command || command.ok) return null;
  const remedy = process.platform === 'linux' ? NEEDS_NAMESPACES : 'Give the role to another harness.';
  return `Codex's sandbox cannot start, so the agent could run no command: ${causeOf(command)}. ${remedy}`;
}

function profileNote(config: Fields): string {
  const name = listed([string(config.default_permissions)]);
  return `Codex's permission profile "${name}" denies paths, so the actor runs under it and not with full access.`;
}

function hookNotes(home: string, cwd: string, config: Fields): string[] {
  const inJson = (folder: string): unknown => parseFields(readSettings(folder, 'hooks.json')).hooks;
  const tables = {
    'the actor, once you trust them': [config.hooks, inJson(home), inJson(join(cwd, '.codex'))],
    'every role': [readToml(SYSTEM_FOLDER, 'requirements.toml').hooks],
  };
  return Object.entries(tables).flatMap(([roles, hooks]) => {
    // The tables also hold settings, whose names are in lower case.
    const events = new Set(hooks.flatMap((table) => Object.keys(fields(table))).filter((key) => /^[A-Z]/.test(key)));
    return events.size > 0 ? `Codex runs these hooks for ${roles}: ${listed([...events])}.` : [];
  });
}
