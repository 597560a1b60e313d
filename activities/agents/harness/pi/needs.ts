import { hostsOfUrl } from '../../../../core/sandbox/hosts.ts';
import type { HarnessNeeds } from '../../../process/sandbox/policy.ts';
import type { TurnRequest, TurnSite } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { cloudNeeds } from '../clouds.ts';
import { fields } from '../stream/fields.ts';
import { keyVariables } from './billing.ts';
import { likelyProvider, piFile, piFolder } from './provider.ts';

const PROVIDER_HOSTS: Record<string, string[]> = {
  anthropic: ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com'],
  openai: ['api.openai.com'],
  'openai-codex': ['chatgpt.com', 'auth.openai.com'],
  'github-copilot': ['*.githubcopilot.com', 'api.github.com'],
  google: ['generativelanguage.googleapis.com'],
  openrouter: ['openrouter.ai'],
  deepseek: ['api.deepseek.com'],
  groq: ['api.groq.com'],
  mistral: ['api.mistral.ai'],
  xai: ['api.x.ai'],
};

/** Everything but the sessions, the locks and the login. Extensions keep files of their own here. */
const SETTINGS = /^(?!sessions$|auth\.json$)(?!.*\.(?:lock|log)$)/;

export async function sandboxNeeds({ entry }: TurnRequest, site: TurnSite, env: Environment): Promise<HarnessNeeds> {
  const custom = fields(piFile(env, 'models.json').providers);
  const likely = likelyProvider(entry, env);
  const providers = likely ? [likely] : Object.keys({ ...PROVIDER_HOSTS, ...custom });
  // A provider of the user's own names its key and its address anywhere in its entry.
  const described = JSON.stringify(providers.map((name) => custom[name] ?? {}));
  const cloud = cloudNeeds({ aws: likely === 'amazon-bedrock', google: likely === 'google-vertex' }, env);
  return {
    home: {
      ...{ variable: 'PI_CODING_AGENT_DIR', users: piFolder(site.env), source: piFolder(env) },
      ...{ settings: SETTINGS, history: /^sessions$/, login: 'auth.json' },
    },
    hosts: [
      ...Object.entries(PROVIDER_HOSTS).flatMap(([name, hosts]) => (providers.includes(name) ? hosts : [])),
      ...(described.match(/https?:\/\/[^"]+/g) ?? []).flatMap(hostsOfUrl),
      ...cloud.hosts,
    ],
    variables: [
      ...providers.flatMap(keyVariables),
      ...(providers.includes('anthropic') ? ['ANTHROPIC_OAUTH_TOKEN', 'ANTHROPIC_AUTH_TOKEN'] : []),
      ...(described.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []),
      ...cloud.variables,
    ],
    read: cloud.read,
  };
}
