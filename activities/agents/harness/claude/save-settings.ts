import picomatch from 'picomatch';
import type { Environment } from '../../../store/environment.ts';
import { quoteInstructions } from '../instructions.ts';
import { type Project, type SaveSettings, saveFile } from '../saved-settings.ts';
import { type Fields, fields, list, string } from '../stream/fields.ts';
import { claudeInstructions } from './instructions.ts';
import { withheldKeys } from './login.ts';
import { rulesIn, type SettingsFile, userSettings, variablesIn } from './settings.ts';

export const INSTRUCTIONS_FILE = 'instructions.md';

/** How to log in, and which model to ask. */
const COPIED_SETTINGS = /^(?:apiKeyHelper|(?:aws|gcp)\w+|forceLogin\w+|model|modelOverrides|effortLevel)$/;

/** A rule to ask before every use of these is how a user watches a session. Launching a run answers it. */
const BASIC_TOOL = /^(?:Bash|Read|Edit|Write)(?:\(\*{1,2}\))?$/;

export const saveSettings: SaveSettings = async (project, folder) => {
  const files = userSettings(project);
  const [instructions, withheld] = await Promise.all([claudeInstructions(project), withheldKeys(project.env)]);
  const excludes = files.flatMap(({ settings }) => list(settings.claudeMdExcludes).map(string)).filter(Boolean);
  const included = instructions.filter(({ path }) => !picomatch.isMatch(path, excludes, { dot: true }));
  saveFile(folder, INSTRUCTIONS_FILE, quoteInstructions(included, folder));
  return { withheld, values: bindingSettings(files) };
};

/** The settings that bind every role: the login, the gateway and the deny rules. No hook or allow rule is among them. */
export function bindingSettings(files: SettingsFile[]): Fields {
  const copied = files.flatMap(({ settings }) => Object.entries(settings)).filter(([key]) => COPIED_SETTINGS.test(key));
  const deny = [...rulesIn(files, 'deny'), ...deniedAskRules(files)];
  return { ...Object.fromEntries(copied), env: variablesIn(files), permissions: { deny } };
}

/** Nobody is there to ask, and the actor's hook would say yes. */
export function deniedAskRules(files: SettingsFile[]): string[] {
  return rulesIn(files, 'ask').filter((rule) => !BASIC_TOOL.test(rule));
}

/** The saved settings, with overrides for each variable and key helper that a settings file has gained since. */
export function pinnedSettings(saved: Fields, project: Project, own: Environment): Fields {
  const current = userSettings(project);
  const reset = Object.keys(variablesIn(current)).map((name) => [name, project.env[name] ?? '']);
  return {
    ...(current.some(({ settings }) => settings.apiKeyHelper) && { apiKeyHelper: '' }),
    ...saved,
    env: { ...Object.fromEntries(reset), ...fields(saved.env), ...own },
  };
}
