import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify as stringifyToml } from 'smol-toml';
import type { TurnRequest, TurnSite } from '../../../process/turn.ts';
import { homeOf, listSettings, readSettings } from '../environment.ts';
import { firstInstructionFile, quoteInstructions, subfoldersWith } from '../instructions.ts';
import { linkEntries, type Project, type SaveSettings, savedFolder, saveFile } from '../saved-settings.ts';
import { type Fields, list, string } from '../stream/fields.ts';
import { codexHome, effectiveConfig, projectConfig, readToml, usesKeyring } from './config.ts';
import { withheldKeys } from './login.ts';

export const INSTRUCTIONS_FILE = 'AGENTS.md';

/** What steers a turn is copied or left out. So is the session store, whose index would keep paths into the copy. */
const NOT_LINKED =
  /config\.toml$|\.sqlite|\.jsonl$|^(?:AGENTS\.|\.env$|hooks|rules$|skills$|memories|agents$|plugins$|(?:archived_)?sessions$|shell_snapshots$|\.?tmp$|thread-|app-server)/;
/** Codex writes through these links, so a refreshed login reaches the user's own file. */
const LOGIN_FILES = ['auth.json', 'auth.lock'];
const PROJECT_KEYS = /^(?:model|model_reasoning_effort|developer_instructions|permissions|default_permissions)$/;

/** A command that a rule allows runs outside the sandbox, so only the rules that forbid or ask are kept. */
const RESTRICTIVE_RULE = `def restrictive_rule(pattern, decision = "allow", **rest):
    if decision != "allow":
        prefix_rule(pattern = pattern, decision = decision, **rest)
`;

/** Makes a CODEX_HOME for read-only turns. The saved values are config keys to set on top of it. */
export const saveSettings: SaveSettings = async (project, folder) => {
  const real = codexHome(project.env);
  const own = projectConfig(real, project.cwd);
  const config = effectiveConfig(real, [], own);
  const [instructions, withheld] = await Promise.all([
    instructionsOf(project, config, folder),
    withheldKeys(project.env),
  ]);
  const values = Object.fromEntries(Object.entries(own).filter(([key]) => PROJECT_KEYS.test(key)));
  if (config.model_instructions_file) {
    const base = own.model_instructions_file ? join(project.cwd, '.codex') : real;
    const path = string(config.model_instructions_file).replace(/^~(?=\/)/, () => homeOf(project.env));
    saveFile(folder, 'model-instructions.md', readSettings('/', resolve(base, path)));
    values.model_instructions_file = join(folder, 'model-instructions.md');
  }
  saveFile(folder, INSTRUCTIONS_FILE, instructions);
  if (!usesKeyring(real)) copyHome(project, join(folder, 'home'), instructions);
  return { withheld, values };
};

/** The CODEX_HOME of a turn: the copy if the turn is read-only and there is one. */
export function turnHome({ access }: TurnRequest, site: TurnSite): string {
  const copy = join(savedFolder('codex', site), 'home');
  return access === 'read' && existsSync(copy) ? copy : codexHome(site.env);
}

function copyHome({ cwd, env }: Project, copy: string, instructions: string): void {
  const real = codexHome(env);
  linkEntries(real, copy, NOT_LINKED, existsSync(real) ? LOGIN_FILES : []);
  saveFile(copy, INSTRUCTIONS_FILE, instructions);
  saveFile(copy, '.env', readSettings(real, '.env'));
  for (const name of listSettings(real).filter((each) => each.endsWith('config.toml'))) {
    const { hooks, sqlite_home, ...rest } = readToml(real, name);
    saveFile(copy, name, hooks || sqlite_home ? stringifyToml(rest) : readSettings(real, name));
  }
  for (const [owner, rules] of Object.entries({ user: join(real, 'rules'), project: join(cwd, '.codex/rules') })) {
    for (const name of listSettings(rules).filter((each) => each.endsWith('.rules'))) {
      const text = readSettings(rules, name).replace(/\bprefix_rule\b/g, 'restrictive_rule');
      saveFile(copy, `rules/${owner}-${name}`, `${RESTRICTIVE_RULE}\n${text}`);
    }
  }
}

async function instructionsOf(project: Project, config: Fields, folder: string): Promise<string> {
  const usual = ['AGENTS.override.md', 'AGENTS.md'];
  const names = [...usual, ...list(config.project_doc_fallback_filenames).map(string)].filter(Boolean);
  const subfolders = await subfoldersWith(names, project);
  const files = [
    ...firstInstructionFile(codexHome(project.env), usual),
    ...firstInstructionFile(project.cwd, names),
    ...subfolders.flatMap((subfolder) => firstInstructionFile(subfolder, names, true)),
  ];
  return quoteInstructions(files, folder);
}
