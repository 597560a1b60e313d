import type { ChainEntry } from '../../../../core/chain-schema.ts';
import { oneLine } from '../../../../core/text.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import type { LoginVariables, Readiness } from '../adapter.ts';
import { readSettings, without } from '../environment.ts';
import { ask, notReady, ready, versionOf } from '../program.ts';
import { fields, parseFields, string } from '../stream/fields.ts';
import { codexHome, effectiveConfig, mayUseKeyring, readToml, SYSTEM_FOLDER } from './config.ts';

/** What a Codex session sets for its tools. */
const PARENT_SESSION = /^CODEX_(?:THREAD_ID|SESSION_ID|TOOL_CALL_ID|CI)$/;
const LOGGED_OUT = 'Codex is not logged in. Run "codex login", or put an API key in CODEX_API_KEY.';

export function loginVariables(entry: ChainEntry, env: Environment): LoginVariables {
  const config = effectiveConfig(codexHome(env), entry.args);
  const provider = fields(fields(config.model_providers)[string(config.model_provider)]);
  const keys = provider.env_key ? [string(provider.env_key)] : ['CODEX_API_KEY', 'OPENAI_API_KEY'];
  const folder = { variable: 'CODEX_HOME', find: codexHome };
  const overriding = provider.env_key ? [] : ['CODEX_API_KEY'];
  return { folder, keys, routes: ['OPENAI_BASE_URL', 'CODEX_OSS_BASE_URL'], overriding };
}

export async function probe(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): Promise<Readiness> {
  const version = await versionOf('codex', '@openai/codex', env);
  if (typeof version !== 'string') return version;
  const paidBy = (payer: string, usage = false): Readiness => ready(version, payer, { usage, cost: false });
  const config = effectiveConfig(codexHome(env), entry.args);
  const required = readToml(SYSTEM_FOLDER, 'requirements.toml').model_provider;
  const name = entry.args.includes('--oss') ? 'oss' : string(required ?? config.model_provider) || 'openai';
  const provider = fields(fields(config.model_providers)[name]);
  // A provider that requires OpenAI's login is a gateway to the usual account.
  if (name !== 'openai' && (provider.env_key || !provider.requires_openai_auth)) {
    const [label, key] = [`Codex's model provider "${oneLine(name, 60)}"`, string(provider.env_key)];
    if (!key || env[key] || readSettings(codexHome(env), '.env').includes(key)) return paidBy(label);
    return notReady('logged_out', version, `${label} needs an API key in ${oneLine(key, 60)}. Set that variable.`);
  }
  // `codex login status` does not look at the key that `codex exec` would use.
  if (codexEnvironment(env, billing, await withheldKeys(env)).CODEX_API_KEY) {
    return paidBy(`the API key in ${env.CODEX_API_KEY ? 'CODEX_API_KEY' : 'OPENAI_API_KEY'}`);
  }
  const login = await storedLogin(env);
  if (!login) return notReady('logged_out', version, LOGGED_OUT);
  return login === 'subscription'
    ? paidBy('your ChatGPT subscription', true)
    : paidBy('the API key from "codex login"');
}

/** By default, Codex ignores OPENAI_API_KEY. */
export function codexEnvironment(
  inherited: Environment,
  billing: TurnRequest['billing'],
  withheld: string[],
): Environment {
  const env = without(inherited, PARENT_SESSION);
  if (billing === 'auto') return without(env, withheld);
  const key = env.CODEX_API_KEY || env.OPENAI_API_KEY;
  return key ? { ...env, CODEX_API_KEY: key } : env;
}

/** By default, Codex prefers a key in the environment to a subscription. */
export async function withheldKeys(env: Environment): Promise<string[]> {
  return env.CODEX_API_KEY && (await hasSubscription(env)) ? ['CODEX_API_KEY'] : [];
}

async function hasSubscription(env: Environment): Promise<boolean> {
  // Only the CLI can look in a keyring.
  if (mayUseKeyring(codexHome(env))) return (await storedLogin(env)) === 'subscription';
  const auth = parseFields(readSettings(codexHome(env), 'auth.json'));
  return Boolean(auth.tokens) && auth.auth_mode !== 'apikey';
}

async function storedLogin(env: Environment): Promise<'subscription' | 'key' | null> {
  const { ok, stdout, stderr } = await ask('codex', ['login', 'status'], env);
  if (!ok) return null;
  return `${stdout}${stderr}`.includes('using ChatGPT') ? 'subscription' : 'key';
}
