import type { ChainEntry } from '../../../../core/chain-schema.ts';
import { oneLine } from '../../../../core/text.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import type { LoginVariables, Readiness } from '../adapter.ts';
import { readSettings, without } from '../environment.ts';
import { causeOf } from '../inspection.ts';
import { ask, notReady, type Reply, ready, versionOf } from '../program.ts';
import { type Fields, parseFields, string } from '../stream/fields.ts';
import { claudeFolder, managedPolicy, userSettings, variablesIn } from './settings.ts';

/** What a Claude Code session sets for its tools. A turn that inherited them would act as part of that session. */
const PARENT_SESSION =
  /^CLAUDE(?:CODE|_PID|_EFFORT|_CODE_(?:ENTRYPOINT|EXECPATH|SSE_PORT|SESSION_(?:ID|ATTENDED)|(?:CHILD|MESSAGING|STARTER)_\w+))$/;

const KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'];
const CLOUDS = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];
const ROUTE =
  /^(?:ANTHROPIC_(?:\w*BASE_URL|CUSTOM_HEADERS|FOUNDRY_\w+|VERTEX_\w+)|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY))$/;
const CLOUD_ACCOUNT = /^(?:AWS_\w+|CLOUD_ML_REGION|GOOGLE_APPLICATION_CREDENTIALS)$/;

export function loginVariables(entry: ChainEntry, env: Environment): LoginVariables {
  const usesCloud = CLOUDS.some((name) => env[name]);
  const routes = Object.keys(entry.env).filter((name) => ROUTE.test(name) || (usesCloud && CLOUD_ACCOUNT.test(name)));
  const folder = { variable: 'CLAUDE_CONFIG_DIR', find: claudeFolder };
  return { folder, keys: KEYS, routes, overriding: [...KEYS, ...CLOUDS] };
}

/** What must be laid over the `env` of Claude Code's settings, which would otherwise win over the entry's own. */
export function entryOverrides(entry: ChainEntry, env: Environment): Environment {
  const replaced = entry.login?.billing === 'api' ? entry.login.hides : [];
  return Object.fromEntries([...replaced, ...Object.keys(entry.env)].map((name) => [name, env[name] ?? '']));
}

export async function probe(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): Promise<Readiness> {
  const version = await versionOf('claude', '@anthropic-ai/claude-code', env);
  if (typeof version !== 'string') return version;
  // A gateway or key in the project's settings decides who pays too.
  const cwd = env.PWD ?? process.cwd();
  const configured = {
    ...variablesIn(userSettings({ cwd, env })),
    ...entryOverrides(entry, env),
    ...variablesIn(managedPolicy(env).files),
  };
  const reply = await askStatus(await probeEnvironment(env, billing, configured));
  const status = parseFields(reply.stdout);
  if (status.loggedIn === false) {
    return notReady('logged_out', version, 'Claude Code is not logged in. Run "claude auth login".');
  }
  if (status.loggedIn !== true) {
    const problem = `"claude auth status" failed: ${causeOf(reply)}. Fix that, or run "claude update".`;
    return notReady('unsupported', version, problem);
  }
  // The status shows a gateway's token, which takes precedence, as if it were a subscription.
  if (env.ANTHROPIC_AUTH_TOKEN || configured.ANTHROPIC_AUTH_TOKEN) {
    return ready(version, 'the token in ANTHROPIC_AUTH_TOKEN', { usage: false, cost: true });
  }
  return ready(version, payerOf(status), { usage: isSubscription(status), cost: true });
}

export function claudeEnvironment(env: Environment, billing: TurnRequest['billing'], withheld: string[]): Environment {
  return without(without(env, PARENT_SESSION), billing === 'api' ? [] : withheld);
}

/** The environment that a turn would have once it has loaded the `configured` variables of its settings. */
export async function probeEnvironment(
  env: Environment,
  billing: TurnRequest['billing'],
  configured: Environment,
): Promise<Environment> {
  return { ...claudeEnvironment(env, billing, await withheldKeys(env)), ...without(configured, ['PATH', 'HOME']) };
}

/** By default, Claude Code prefers a key in the environment to a subscription. */
export async function withheldKeys(env: Environment): Promise<string[]> {
  const keys = ['ANTHROPIC_API_KEY'];
  return env.ANTHROPIC_API_KEY && (await hasSubscription(without(without(env, PARENT_SESSION), keys))) ? keys : [];
}

async function hasSubscription(env: Environment): Promise<boolean> {
  const stored = parseFields(readSettings(claudeFolder(env), '.credentials.json')).claudeAiOauth;
  if (env.CLAUDE_CODE_OAUTH_TOKEN || stored) return true;
  if (process.platform !== 'darwin') return false;
  // macOS keeps the login in the keychain, so there only the CLI can tell. No answer must not let a key pay.
  const status = parseFields((await askStatus(env)).stdout);
  return status.loggedIn === undefined || isSubscription(status);
}

function askStatus(env: Environment): Promise<Reply> {
  return ask('claude', ['auth', 'status'], env);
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
