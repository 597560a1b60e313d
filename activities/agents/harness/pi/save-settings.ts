import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readSettings } from '../environment.ts';
import { firstInstructionFile, foldersDownTo, instructionFile, quoteInstructions } from '../instructions.ts';
import { linkEntries, type Project, type SaveSettings, saveFile } from '../saved-settings.ts';
import { type Fields, fields, parseFields, string } from '../stream/fields.ts';
import { keyVariables } from './billing.ts';
import { piFile, piFolder } from './provider.ts';

export const AGENT_FOLDER = 'agent';
export const INSTRUCTIONS_FILE = 'instructions.md';

const CONTEXT_FILES = ['AGENTS.override.md', 'AGENTS.md', 'AGENTS.MD', 'CLAUDE.md', 'CLAUDE.MD'];
const NOT_LINKED = /\.(?:md|lock)$|^(?:settings\.json|models\.json|extensions)$/i;
const PROJECT_KEYS = /^default(?:Provider|Model|ThinkingLevel)$/;

/** Makes an agent folder for read-only turns. The saved `model` is the default one, if a subscription pays for it. */
export const saveSettings: SaveSettings = async (project, folder) => {
  const { cwd, env } = project;
  const [real, copy] = [resolve(piFolder(env)), join(folder, AGENT_FOLDER)];
  const own = Object.entries(parseFields(readSettings(cwd, '.pi/settings.json')));
  const settings: Fields = {
    ...piFile(env, 'settings.json'),
    ...Object.fromEntries(own.filter(([key]) => PROJECT_KEYS.test(key))),
  };
  mkdirSync(join(real, 'sessions'), { recursive: true });
  // Pi writes through the link, so a refreshed login reaches the user's own file.
  linkEntries(real, copy, NOT_LINKED, ['auth.json']);
  // A path that leaves the folder would point elsewhere from the copy.
  const absolute = (_: string, value: unknown): unknown =>
    string(value).startsWith('../') ? resolve(real, string(value)) : value;
  saveFile(copy, 'settings.json', JSON.stringify(settings, absolute));
  saveFile(copy, 'models.json', readSettings(real, 'models.json'));
  saveFile(copy, 'SYSTEM.md', readSettings(cwd, '.pi/SYSTEM.md') || readSettings(real, 'SYSTEM.md'));
  copyExtensions(join(real, 'extensions'), join(copy, 'extensions'));
  saveFile(folder, INSTRUCTIONS_FILE, instructionsOf(project, folder));

  const subscribed = Object.entries(piFile(env, 'auth.json')).flatMap(([provider, login]) =>
    fields(login).type === 'oauth' ? provider : [],
  );
  const [provider, model] = [string(settings.defaultProvider), string(settings.defaultModel)];
  const values = model && subscribed.includes(provider) ? { provider, model } : {};
  return { withheld: subscribed.flatMap(keyVariables), values };
};

/** The user's extensions are how Pi gets deny rules and gateways. Their dependencies are large, and only linked. */
function copyExtensions(real: string, copy: string): void {
  if (!existsSync(real)) return;
  const filter = (from: string, to: string): boolean => {
    if (basename(from) !== 'node_modules') return existsSync(from) && basename(from) !== '.git';
    mkdirSync(dirname(to), { recursive: true });
    symlinkSync(from, to);
    return false;
  };
  cpSync(real, copy, { recursive: true, dereference: true, filter });
}

function instructionsOf({ cwd, env }: Project, folder: string): string {
  const user = piFolder(env);
  const appended = [join(cwd, '.pi'), user].flatMap((each) => instructionFile(join(each, 'APPEND_SYSTEM.md')));
  const context = [user, ...foldersDownTo(cwd)].flatMap((each) => firstInstructionFile(each, CONTEXT_FILES));
  return quoteInstructions([...appended.slice(0, 1), ...context], folder);
}
