import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment } from '../../../store/environment.ts';
import { homeOf, listSettings, mainCheckout, readSettings, settingsFolder } from '../environment.ts';
import type { Project } from '../saved-settings.ts';
import { type Fields, fields, list, parseFields, string } from '../stream/fields.ts';

export interface SettingsFile {
  path: string;
  /** The folder that a rule's `/path` is relative to. */
  root: string;
  settings: Fields;
}

/** What an administrator has set. Claude Code applies it to every turn, whatever the flags. */
export interface Policy {
  files: SettingsFile[];
  /** Whether anything is managed. */
  exists: boolean;
  /** Whether approving every permission request would override it. */
  limitsApprovals: boolean;
  hasMcpConfig: boolean;
}

const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
const DEVICE_PROFILES = '/Library/Managed Preferences';

export function claudeFolder(env: Environment): string {
  return settingsFolder(env, 'CLAUDE_CONFIG_DIR', '.claude');
}

/** The user's and the project's settings, from the lowest precedence to the highest. */
export function userSettings({ cwd, env }: Project): SettingsFile[] {
  const folder = resolve(claudeFolder(env));
  // This file is mostly Claude Code's own state, but its `env` applies even with `--setting-sources ''`.
  const state = settingsFile(env.CLAUDE_CONFIG_DIR ? folder : homeOf(env), '.claude.json');
  const shared = existsSync(join(cwd, '.claude/settings.json')) ? cwd : mainCheckout(cwd);
  return [
    { ...state, settings: { env: state.settings.env } },
    settingsFile(folder, 'settings.json'),
    // A worktree shares the local settings of the main checkout, and lacks the project's if git ignores them.
    { ...settingsFile(shared, '.claude/settings.json'), root: cwd },
    ...[...new Set([cwd, mainCheckout(cwd)])].map((root) => ({
      ...settingsFile(root, '.claude/settings.local.json'),
      root: cwd,
    })),
  ];
}

export function managedPolicy(env: Environment): Policy {
  const dropIns = listSettings(join(MANAGED_FOLDER, 'managed-settings.d')).filter((name) => name.endsWith('.json'));
  const files = [
    settingsFile(MANAGED_FOLDER, 'managed-settings.json'),
    ...dropIns.map((name) => settingsFile(MANAGED_FOLDER, `managed-settings.d/${name}`)),
    // Claude Code's cache of the settings that an organization serves.
    settingsFile(claudeFolder(env), 'remote-settings.json'),
  ].filter(({ path }) => existsSync(path));
  // A macOS device profile is not read, so it is assumed to have rules.
  const hasProfile = ['', env.USER ?? ''].some((user) =>
    existsSync(join(DEVICE_PROFILES, user, 'com.anthropic.claudecode.plist')),
  );
  const hasMcpConfig = existsSync(join(MANAGED_FOLDER, 'managed-mcp.json'));
  const limitsApprovals = hasProfile || rulesIn(files, 'ask').length > 0 || files.some(limitsApprovalsOtherwise);
  return { files, exists: files.length > 0 || hasProfile || hasMcpConfig, limitsApprovals, hasMcpConfig };
}

/** The rules of one kind. A path that is relative to its settings file is made absolute, so that the rule can move. */
export function rulesIn(files: SettingsFile[], kind: 'allow' | 'ask' | 'deny'): string[] {
  const rules = files.flatMap(({ root, settings }) =>
    list(fields(settings.permissions)[kind]).map((rule) =>
      string(rule).replace(/^(Read|Edit|Write|Grep|Glob)\(\/(?!\/)/, (_, tool) => `${tool}(/${escapeGlob(root)}/`),
    ),
  );
  return [...new Set(rules.filter(Boolean))];
}

export function variablesIn(files: SettingsFile[]): Environment {
  const entries = files.flatMap(({ settings }) => Object.entries(fields(settings.env)));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

/** A PreToolUse hook may answer "ask", which the actor's hook would then approve. */
function limitsApprovalsOtherwise({ settings }: SettingsFile): boolean {
  const { permissions, hooks, allowManagedPermissionRulesOnly } = settings;
  return Boolean(
    allowManagedPermissionRulesOnly || fields(permissions).disableBypassPermissionsMode || fields(hooks).PreToolUse,
  );
}

function settingsFile(root: string, name: string): SettingsFile {
  return { path: join(root, name), root, settings: parseFields(readSettings(root, name)) };
}

function escapeGlob(path: string): string {
  return path.replace(/[*?[\]]/g, '\\$&');
}
