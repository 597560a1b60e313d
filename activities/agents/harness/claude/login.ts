import type { ChainEntry } from '../../../../core/chain-schema.ts';
import { oneLine } from '../../../../core/text.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import type { Readiness } from '../adapter.ts';
import { readSettings, settingsFolder, without } from '../environment.ts';
import { ask, notReady, ready, versionOf } from '../program.ts';
import { type Fields, fields, parseFields, string } from '../stream/fields.ts';

/** What a Claude Code session sets for its tools. A turn that inherited them would act as part of that session. */
const PARENT_SESSION =
  /^CLAUDE(?:CODE|_PID|_EFFORT|_CODE_(?:ENTRYPOINT|EXECPATH|SSE_PORT|SESSION_(?:ID|ATTENDED)|(?:CHILD|MESSAGING|STARTER)_\w+))$/;

export async function probe(_entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): Promise<Readiness> {
  const version = await versionOf('claude', '@anthropic-ai/claude-code', env);
  if (typeof version !== 'string') return version;
  const status = await authStatus(await claudeEnvironment(env, billing));
  if (status.loggedIn === false) {
    return notReady('logged_out', version, 'Claude Code is not logged in. Run "claude auth login".');
  }
  if (status.loggedIn !== true) {
    return notReady('unsupported', version, '"claude auth status" gave no answer. Run "claude update".');
  }
  // The status shows a gateway's token, which takes precedence, as if it were a subscription.
  if (env.ANTHROPIC_AUTH_TOKEN || fields(claudeFile(env, 'settings.json').env).ANTHROPIC_AUTH_TOKEN) {
    return ready(version, 'the token in ANTHROPIC_AUTH_TOKEN', { usage: false, cost: true });
  }
  return ready(version, payerOf(status), { usage: isSubscription(status), cost: true });
}

/** By default, Claude Code prefers a key in the environment to a subscription. */
export async function claudeEnvironment(inherited: Environment, billing: TurnRequest['billing']): Promise<Environment> {
  const env = without(inherited, PARENT_SESSION);
  if (billing === 'api' || !env.ANTHROPIC_API_KEY) return env;
  const keyless = without(env, /^ANTHROPIC_API_KEY$/);
  return (await hasSubscription(keyless)) ? keyless : env;
}

export function claudeFolder(env: Environment): string {
  return settingsFolder(env, 'CLAUDE_CONFIG_DIR', '.claude');
}

export function claudeFile(env: Environment, name: string): Fields {
  return parseFields(readSettings(claudeFolder(env), name));
}

async function hasSubscription(env: Environment): Promise<boolean> {
  if (env.CLAUDE_CODE_OAUTH_TOKEN || claudeFile(env, '.credentials.json').claudeAiOauth) return true;
  // macOS keeps the login in the keychain, so there only the CLI can tell.
  return process.platform === 'darwin' && isSubscription(await authStatus(env));
}

async function authStatus(env: Environment): Promise<Fields> {
  return parseFields((await ask('claude', ['auth', 'status'], env)).stdout);
}

function isSubscription({ authMethod, apiKeySource }: Fields): boolean {
  return !apiKeySource && (authMethod === 'claude.ai' || authMethod === 'oauth_token');
}

function payerOf(status: Fields): string {
  const provider = oneLine(string(status.apiProvider), 40);
  if (provider && provider !== 'firstParty') return `your ${provider} account`;
  if (isSubscription(status)) return 'your Claude subscription';
  const source = oneLine(string(status.apiKeySource), 40);
  return /^[A-Z_]+$/.test(source) ? `the API key in ${source}` : `the API key from ${source || "Claude Code's login"}`;
}
