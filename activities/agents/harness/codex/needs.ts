import { hostsOfUrl } from '../../../../core/sandbox/hosts.ts';
import type { HarnessNeeds } from '../../../process/sandbox/policy.ts';
import type { TurnRequest, TurnSite } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { fields, string } from '../stream/fields.ts';
import { codexHome, effectiveConfig } from './config.ts';

const HOSTS = ['chatgpt.com', '*.chatgpt.com', 'api.openai.com', 'auth.openai.com'];
/** Those of Ollama and LM Studio. */
const LOCAL_MODELS = ['localhost:11434', 'localhost:1234'];
const SETTINGS = /\.(?:toml|md)$|^(?:\.env|hooks(?:\.json)?|agents|plugins|prompts|rules|skills)$/;
const HISTORY = /\.sqlite|\.jsonl$|^(?:(?:archived_)?sessions|shell_snapshots|log|memories|\.credentials\.json)$/;

export async function sandboxNeeds({ entry }: TurnRequest, site: TurnSite, env: Environment): Promise<HarnessNeeds> {
  const source = codexHome(env);
  const config = effectiveConfig(source, entry.args);
  const provider = fields(fields(config.model_providers)[string(config.model_provider)]);
  const urls = [config.openai_base_url, config.chatgpt_base_url, provider.base_url, env.OPENAI_BASE_URL];
  return {
    home: {
      ...{ variable: 'CODEX_HOME', users: codexHome(site.env), source },
      ...{ settings: SETTINGS, history: HISTORY, login: 'auth.json' },
    },
    hosts: [
      ...HOSTS,
      ...[...urls, env.CODEX_REFRESH_TOKEN_URL_OVERRIDE].flatMap(hostsOfUrl),
      ...(entry.args.includes('--oss') ? LOCAL_MODELS : []),
    ],
    variables: [
      ...Object.keys(env).filter((name) => /^(?:CODEX_|OPENAI_API_KEY$)/.test(name)),
      ...[provider.env_key, ...Object.values(fields(provider.env_http_headers))].map(string),
    ],
    read: [],
  };
}
