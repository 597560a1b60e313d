import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ChainEntry } from '../../../../core/chain-schema.ts';
import type { TurnRequest } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { without } from '../environment.ts';
import { linkEntries } from '../saved-settings.ts';
import { likelyProvider, piFolder } from './provider.ts';

/** The providers whose key is not in `<PROVIDER>_API_KEY`. Pi takes the first variable that is set. */
const KEY_VARIABLES: Record<string, string[]> = {
  'amazon-bedrock': ['AWS_BEARER_TOKEN_BEDROCK'],
  azure: ['AZURE_OPENAI_API_KEY'],
  'azure-openai-responses': ['AZURE_OPENAI_API_KEY'],
  'cloudflare-ai-gateway': ['CLOUDFLARE_API_KEY'],
  'cloudflare-workers-ai': ['CLOUDFLARE_API_KEY'],
  'github-copilot': ['COPILOT_GITHUB_TOKEN'],
  google: ['GEMINI_API_KEY'],
  'google-vertex': ['GOOGLE_CLOUD_API_KEY'],
  huggingface: ['HF_TOKEN'],
  'kimi-coding': ['KIMI_API_KEY'],
  moonshotai: ['MOONSHOT_API_KEY'],
  'moonshotai-cn': ['MOONSHOT_API_KEY'],
  'openai-codex': [],
  'opencode-go': ['OPENCODE_API_KEY'],
  'qwen-token-plan': ['QWEN_TOKEN_PLAN_TEAM_API_KEY', 'QWEN_TOKEN_PLAN_API_KEY'],
  'qwen-token-plan-cn': ['QWEN_TOKEN_PLAN_TEAM_CN_API_KEY', 'QWEN_TOKEN_PLAN_CN_API_KEY'],
  'qwen-token-plan-individual': ['QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY', 'QWEN_TOKEN_PLAN_API_KEY'],
  'qwen-token-plan-individual-cn': ['QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY', 'QWEN_TOKEN_PLAN_CN_API_KEY'],
  'vercel-ai-gateway': ['AI_GATEWAY_API_KEY'],
};

export function keyVariables(provider: string): string[] {
  const known = Object.hasOwn(KEY_VARIABLES, provider) && KEY_VARIABLES[provider];
  return known || [`${provider.toUpperCase().replace(/\W/g, '_')}_API_KEY`];
}

/** The variable whose key must pay. By default, Pi prefers a stored login, which is what `auto` wants. */
export function payingKey(entry: ChainEntry, env: Environment, billing: TurnRequest['billing']): string | null {
  const provider = billing === 'api' ? likelyProvider(entry, env) : null;
  // The shell's key never takes the place of the one that the entry names.
  const isAllowed = (variable: string): boolean => entry.login?.billing !== 'api' || variable in entry.env;
  return (provider && keyVariables(provider).find((variable) => env[variable] && isAllowed(variable))) || null;
}

/** Gives Pi a view of its folder without stored logins. Its `--api-key` flag would show the key to every user's `ps`. */
export function withoutLogins(env: Environment, scratch: string): Environment {
  const [real, view] = [resolve(piFolder(env)), join(scratch, 'pi-agent')];
  rmSync(view, { recursive: true, force: true });
  mkdirSync(join(real, 'sessions'), { recursive: true });
  linkEntries(real, view, /^auth\.json|\.lock$/);
  return { ...without(env, /^ANTHROPIC_OAUTH_TOKEN$/), PI_CODING_AGENT_DIR: view };
}
