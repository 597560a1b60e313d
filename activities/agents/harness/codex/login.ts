import { parse as parseToml } from 'smol-toml';
import type { ChainEntry } from '../../../../core/chain-schema.ts';
import { oneLine } from '../../../../core/text.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import type { Readiness } from '../adapter.ts';
import { readSettings, settingsFolder, without } from '../environment.ts';
import { ask, notReady, ready, versionOf } from '../program.ts';
import { parseFields, string } from '../stream/fields.ts';

/** What a Codex session sets for its tools. */
const PARENT_SESSION = /^CODEX_(?:THREAD_ID|SESSION_ID|TOOL_CALL_ID|CI)$/;
const LOGGED_OUT = 'Codex is not logged in. Run "codex login", or put an API key in CODEX_API_KEY.';

export async function probe(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): Promise<Readiness> {
  const version = await versionOf('codex', '@openai/codex', env);
  if (typeof version !== 'string') return version;
  const paidBy = (payer: string, usage = false): Readiness => ready(version, payer, { usage, cost: false });
  const provider = customProvider(entry, env);
  if (provider) return paidBy(`Codex's model provider "${oneLine(provider, 60)}"`);
  // `codex login status` does not look at the key that `codex exec` would use.
  if ((await codexEnvironment(env, billing)).CODEX_API_KEY) {
    return paidBy(`the API key in ${env.CODEX_API_KEY ? 'CODEX_API_KEY' : 'OPENAI_API_KEY'}`);
  }
  const login = await storedLogin(env);
  if (!login) return notReady('logged_out', version, LOGGED_OUT);
  return login === 'subscription'
    ? paidBy('your ChatGPT subscription', true)
    : paidBy('the API key from "codex login"');
}

/** By default, Codex prefers CODEX_API_KEY to a subscription, and ignores OPENAI_API_KEY. */
export async function codexEnvironment(inherited: Environment, billing: TurnRequest['billing']): Promise<Environment> {
  const env = without(inherited, PARENT_SESSION);
  if (billing === 'api') {
    const key = env.CODEX_API_KEY || env.OPENAI_API_KEY;
    return key ? { ...env, CODEX_API_KEY: key } : env;
  }
  return env.CODEX_API_KEY && (await hasSubscription(env)) ? without(env, /^CODEX_API_KEY$/) : env;
}

export function codexHome(env: Environment): string {
  return settingsFolder(env, 'CODEX_HOME', '.codex');
}

async function hasSubscription(env: Environment): Promise<boolean> {
  // Only the CLI can look in a keyring.
  if (/keyring|auto/.test(setting(env, 'cli_auth_credentials_store'))) {
    return (await storedLogin(env)) === 'subscription';
  }
  const auth = parseFields(readSettings(codexHome(env), 'auth.json'));
  return Boolean(auth.tokens) && auth.auth_mode !== 'apikey';
}

async function storedLogin(env: Environment): Promise<'subscription' | 'key' | null> {
  const { ok, stdout, stderr } = await ask('codex', ['login', 'status'], env);
  if (!ok) return null;
  return `${stdout}${stderr}`.includes('using ChatGPT') ? 'subscription' : 'key';
}

function customProvider({ args }: ChainEntry, env: Environment): string | null {
  if (args.includes('--oss')) return 'oss';
  const name = /\bmodel_provider=["']?([\w.-]+)/.exec(args.join(' '))?.[1] ?? setting(env, 'model_provider');
  return name && name !== 'openai' ? name : null;
}

/** A top-level string of config.toml. A file that does not parse is for Codex to complain of. */
function setting(env: Environment, key: string): string {
  try {
    return string(parseToml(readSettings(codexHome(env), 'config.toml'), { integersAsBigInt: 'asNeeded' })[key]);
  } catch {
    return '';
  }
}
