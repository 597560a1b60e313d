import type { Invocation, TurnRequest, TurnSite } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { goalOf } from '../goal.ts';
import { option } from '../program.ts';
import { type Fields, fields } from '../stream/fields.ts';
import { claudeEnvironment, claudeFile } from './login.ts';

/** Partial messages show activity during a long answer, and count the tokens of a turn that is killed. */
const HEADLESS = ['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'];

const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

/**
 * Claude Code refuses the bypass flag as root, so a hook answers each permission prompt. The list of tools covers a
 * user who has turned hooks off. The tools that are denied wait for a person or outlive the answer.
 */
const WRITE = [
  ...['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Read,Edit,Write,WebFetch,WebSearch'],
  ...['--disallowedTools', 'ScheduleWakeup,CronCreate,Monitor,AskUserQuestion'],
  '--settings',
  JSON.stringify({
    hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command: `echo '${JSON.stringify(ALLOW)}'` }] }] },
  }),
];

/** No settings file is loaded, since an allow rule or a hook in one could write. Bash runs only what reads. */
const READ = [
  ...['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob,Bash', '--allowedTools', 'Read,Grep,Glob'],
  ...['--setting-sources', '', '--strict-mcp-config'],
];

/** The user's settings that a read-only turn still needs: how to log in, and which model to ask. */
const COPIED_SETTINGS = /^(?:apiKeyHelper|(?:aws|gcp)\w+|forceLogin\w+|model|modelOverrides|effortLevel)$/;

export async function invoke(request: TurnRequest, site: TurnSite): Promise<Invocation> {
  const { entry, access, prompt } = request;
  const settings = access === 'read' ? claudeFile(site.env, 'settings.json') : {};
  const env: Environment = {
    CLAUDE_CODE_MAX_RETRIES: '3',
    ...(await claudeEnvironment(site.env, request.billing)),
    ...variablesIn(settings),
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    // Without this a subagent's last request does not show in the stream.
    CLAUDE_CODE_FORWARD_SUBAGENT_TEXT: '1',
    // The variable wins over the flag, so an inherited value must be overridden.
    ...(entry.effort && { CLAUDE_CODE_EFFORT_LEVEL: entry.effort }),
  };
  const args = [
    ...HEADLESS,
    ...(access === 'write' ? WRITE : [...READ, '--settings', settingsToCopy(settings)]),
    ...option('--model', entry.model),
    ...option('--effort', entry.effort),
    ...option('--resume', request.resume?.session),
    ...entry.args,
  ];
  return { file: 'claude', args, env, stdin: request.asGoal ? `/goal ${goalOf(prompt, site.scratch)}` : prompt };
}

/** They may hold a key, so they go in the environment and not on the command line. */
function variablesIn(settings: Fields): Environment {
  return Object.fromEntries(Object.entries(fields(settings.env)).map(([name, value]) => [name, String(value)]));
}

function settingsToCopy(settings: Fields): string {
  return JSON.stringify(Object.fromEntries(Object.entries(settings).filter(([key]) => COPIED_SETTINGS.test(key))));
}
