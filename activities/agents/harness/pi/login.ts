import lt from 'semver/functions/lt.js';
import valid from 'semver/functions/valid.js';
import type { ChainEntry } from '../../../../core/chain-schema.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import type { LoginVariables, Readiness } from '../adapter.ts';
import { readSettings } from '../environment.ts';
import { ask, notReady, ready, versionOf } from '../program.ts';
import { parseFields, string } from '../stream/fields.ts';
import { keyVariables, payingKey } from './billing.ts';
import { likelyProvider, namedProvider, piFolder } from './provider.ts';

interface Login {
  provider: string;
  signedIn: boolean;
}

const PACKAGE = '@earendil-works/pi-coding-agent';
/** The first release that can turn MCP tools off. Much older ones send "auth check" to the model as a prompt. */
const OLDEST = '1.0.4';
const NEEDS_NODE = 'Pi needs Node 22.19 or later: on an older one, npm installs an old Pi.';

export function loginVariables(entry: ChainEntry, env: Environment): LoginVariables {
  const provider = likelyProvider(entry, env);
  // A provider of the user's own can take its key from any variable.
  const models = readSettings(piFolder(env), 'models.json').split(/\W+/);
  const isKey = (name: string): boolean =>
    models.includes(name) ||
    /^ANTHROPIC_(?:OAUTH|AUTH)_TOKEN$/.test(name) ||
    (provider ? keyVariables(provider).includes(name) : name.endsWith('_API_KEY'));
  const names = Object.keys(entry.env);
  const isRoute = (name: string): boolean =>
    (provider === 'amazon-bedrock' && name.startsWith('AWS_')) || name.startsWith('AZURE_OPENAI_');
  return {
    folder: { variable: 'PI_CODING_AGENT_DIR', find: piFolder },
    keys: names.filter(isKey),
    routes: names.filter(isRoute),
    overriding: ['ANTHROPIC_OAUTH_TOKEN', 'ANTHROPIC_AUTH_TOKEN'],
  };
}

export async function probe(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): Promise<Readiness> {
  const version = await versionOf('pi', PACKAGE, env);
  if (typeof version !== 'string') return { ...version, problem: `${version.problem} ${NEEDS_NODE}` };
  if (valid(version) && lt(version, OLDEST)) {
    const remedy = `Run "npm install -g ${PACKAGE}@latest". ${NEEDS_NODE}`;
    return notReady('unsupported', version, `Pi ${OLDEST} or later is needed, and this is ${version}. ${remedy}`);
  }
  const key = entry.args.includes('--api-key') ? '"args"' : payingKey(entry, env, billing);
  if (key) return ready(version, `the API key in ${key}`, { usage: false, cost: true });
  const logins = await usableLogins(entry, env);
  if (logins.length === 0) {
    const problem = `Pi has no login for ${entry.model ?? 'any model'}. Start "pi" and type /login.`;
    return notReady('logged_out', version, problem);
  }
  const usage = logins.every(({ provider, signedIn }) => signedIn && /^(?:openai-codex|anthropic)$/.test(provider));
  return ready(version, logins.map(payerOf).join(' or '), { usage, cost: true });
}

/** The login that will pay, or, where Pi is left to choose a provider, each one that might. */
async function usableLogins(entry: ChainEntry, env: Environment): Promise<Login[]> {
  const likely = likelyProvider(entry, env);
  const login = likely && (await checkLogin(likely, env));
  if (login) return [login];
  const named = namedProvider(entry);
  const providers = (await providersWith(named ?? entry.model, env)).filter((each) => !named || each === named);
  // A provider that an extension adds is listed, but unknown to the check.
  return Promise.all(
    providers.map(async (provider) => (await checkLogin(provider, env)) ?? { provider, signedIn: false }),
  );
}

async function checkLogin(provider: string, env: Environment): Promise<Login | null> {
  const { stdout } = await ask('pi', ['auth', 'check', '--provider', provider, '--json', '--no-refresh'], env);
  const { status, authType } = parseFields(stdout);
  const token = provider === 'anthropic' && Boolean(env.ANTHROPIC_OAUTH_TOKEN);
  return status === 'ready' ? { provider, signedIn: token || string(authType) === 'oauth' } : null;
}

/** Pi lists only the models that it has a login for. */
async function providersWith(search: string | null, env: Environment): Promise<string[]> {
  const { stdout } = await ask('pi', ['--list-models', ...(search ? [search] : [])], env);
  const [heading, ...rows] = stdout.split('\n').map((line) => line.split(' ')[0] ?? '');
  return heading === 'provider' ? [...new Set(rows.filter(Boolean))] : [];
}

function payerOf({ provider, signedIn }: Login): string {
  if (!signedIn) return `your ${provider} API key`;
  if (provider === 'anthropic') return "your Claude account's extra usage, billed by the token";
  return `your ${provider.startsWith('openai') ? 'ChatGPT' : provider} subscription`;
}
