import { join } from 'node:path';
import { listSettings } from '../environment.ts';
import { failedStart, type Inspect, listed } from '../inspection.ts';
import { ask, option } from '../program.ts';
import { fields, list, string } from '../stream/fields.ts';
import { piFile, piFolder } from './provider.ts';

export const inspect: Inspect = async ({ entry, access }, { cwd, env }) => {
  const { extensions, packages } = piFile(env, 'settings.json');
  const own = [
    ...listSettings(join(piFolder(env), 'extensions')),
    ...[...list(extensions), ...list(packages)].map((each) => string(each) || string(fields(each).source)),
  ];
  const projects = access === 'write' ? listSettings(join(cwd, '.pi/extensions')) : [];
  const notes = [
    ...(own.length > 0 ? [`Pi loads your extensions and packages for every role: ${listed(own)}.`] : []),
    ...(projects.length > 0 ? [`Pi loads the project's extensions for the actor: ${listed(projects)}.`] : []),
  ];
  // With only its defaults, the login check has already shown that Pi starts.
  const isDefault = !entry.model && entry.args.length === 0 && own.length === 0;
  // The project's extensions may add flags and models, but are not to run before the launch.
  if (isDefault || projects.length > 0) return { problem: null, notes };
  // In this mode Pi checks its flags, model and extensions, takes no prompt from them, and exits with its input.
  const flags = ['--mode', 'rpc', '--no-session', '--no-mcp', '--no-approve', ...option('--model', entry.model)];
  const reply = await ask('pi', [...flags, ...entry.args.filter((arg) => !arg.startsWith('@'))], env, cwd);
  return { problem: reply.ok ? null : failedStart('Pi', reply), notes };
};
