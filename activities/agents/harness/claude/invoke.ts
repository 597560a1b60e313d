import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Invocation, TurnRequest, TurnSite } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { writeJson } from '../../../store/files.ts';
import { goalOf } from '../goal.ts';
import { option, takeFlag } from '../program.ts';
import { savedSettings } from '../saved-settings.ts';
import { type Fields, merge, parseFields } from '../stream/fields.ts';
import { claudeEnvironment, entryOverrides } from './login.ts';
import { sandboxSettings } from './needs.ts';
import { INSTRUCTIONS_FILE, pinnedSettings, saveSettings } from './save-settings.ts';
import { managedPolicy, type Policy } from './settings.ts';

/** Partial messages show activity during a long answer, and count the tokens of a turn that is killed. */
export const HEADLESS = ['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'];

const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

/** Claude Code refuses the bypass flag as root, so this hook answers each permission prompt. */
const APPROVE_ALL = {
  hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command: `echo '${JSON.stringify(ALLOW)}'` }] }] },
};

/** The allowed tools cover a turn without the hook. The denied ones wait for a person or outlive the answer. */
const WRITE = [
  ...['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Read,Edit,Write,WebFetch,WebSearch'],
  ...['--disallowedTools', 'ScheduleWakeup,CronCreate,Monitor,AskUserQuestion'],
];

/** The actor writes to the project's auto memory, so a read-only turn does not load it. */
const READ_VARIABLES = { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' };

export async function invoke(request: TurnRequest, site: TurnSite): Promise<Invocation> {
  const { entry, access, prompt } = request;
  const saved = await savedSettings('claude', site, saveSettings);
  const policy = managedPolicy(site.env);
  const own: Environment = {
    ...entryOverrides(entry, site.env),
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    // Without this a subagent's last request does not show in the stream.
    CLAUDE_CODE_FORWARD_SUBAGENT_TEXT: '1',
    // The variable wins over the flag, so an inherited value must be overridden.
    ...(entry.effort && { CLAUDE_CODE_EFFORT_LEVEL: entry.effort }),
    ...(access === 'read' && READ_VARIABLES),
  };
  const env = { CLAUDE_CODE_MAX_RETRIES: '3', ...claudeEnvironment(site.env, request.billing, saved.withheld), ...own };
  // The settings may hold a key, so they go neither on the command line nor in the turn's folder, which is kept.
  const settings = join(saved.folder, `${access}.json`);
  const given = splitSettingsFlag(entry.args, site.cwd);
  const hook = access === 'write' && !policy.limitsApprovals ? APPROVE_ALL : {};
  // The user's key helper would be sent beside the entry's own key, or in its place.
  const helper = entry.login?.billing === 'api' ? { apiKeyHelper: '' } : {};
  const pinned = pinnedSettings(saved.values, { cwd: site.cwd, env }, own);
  const confined = site.sandboxHome ? sandboxSettings(pinned) : {};
  writeJson(settings, [pinned, given.settings, hook, helper, confined].reduce(merge));
  const instructions = join(saved.folder, INSTRUCTIONS_FILE);
  const args = [
    ...HEADLESS,
    ...(access === 'write' ? WRITE : readOnlyFlags(policy, Boolean(site.sandboxHome))),
    ...(access === 'read' && existsSync(instructions) ? ['--append-system-prompt-file', instructions] : []),
    ...['--settings', settings],
    ...option('--model', entry.model),
    ...option('--effort', entry.effort),
    ...option('--resume', request.resume?.session),
    ...given.rest,
  ];
  return { file: 'claude', args, env, stdin: request.asGoal ? `/goal ${goalOf(prompt, site.scratch)}` : prompt };
}

/** Claude Code takes only the last `--settings`, so the role's own must be merged into ours. */
function splitSettingsFlag(args: string[], cwd: string): { settings: Fields; rest: string[] } {
  const { values, rest } = takeFlag(args, '--settings');
  const value = values.at(-1) ?? '{}';
  const json = value.trimStart().startsWith('{') ? value : readFileSync(resolve(cwd, value), 'utf8');
  return { settings: parseFields(json), rest };
}

/** No settings file is loaded, since an allow rule or a hook in one could write. Outside the sandbox, Bash runs only what reads. */
export function readOnlyFlags({ hasMcpConfig }: Policy, isSandboxed = false): string[] {
  return [
    ...['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob,Bash'],
    ...['--allowedTools', isSandboxed ? 'Read,Grep,Glob,Bash' : 'Read,Grep,Glob'],
    // Claude Code refuses the strict flag beside managed-mcp.json, which already excludes every other server.
    ...(hasMcpConfig ? ['--disallowedTools', 'mcp__*'] : ['--strict-mcp-config']),
    ...['--setting-sources', ''],
  ];
}
