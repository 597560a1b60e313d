import { join } from 'node:path';
import { hostsOfUrl } from '../../../../core/sandbox/hosts.ts';
import { type HarnessNeeds, HTTP_PORT, OWN_LOOPBACK } from '../../../process/sandbox/policy.ts';
import type { TurnRequest, TurnSite } from '../../../process/turn.ts';
import type { Environment } from '../../../store/environment.ts';
import { cloudNeeds } from '../clouds.ts';
import { homeOf } from '../environment.ts';
import { savedSettings } from '../saved-settings.ts';
import { type Fields, fields } from '../stream/fields.ts';
import { saveSettings } from './save-settings.ts';
import { claudeFolder, managedPolicy, variablesIn } from './settings.ts';

const HOSTS = ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com', 'claude.ai'];
const SETTINGS =
  /\.md$|^(?:(?:remote-)?settings(?:\.local)?\.json|policy-limits\.json|agents|commands|hooks|output-styles|plugins|rules|skills)$/;
const HISTORY =
  /^(?:projects|history\.jsonl|file-history|shell-snapshots|session-env|sessions|paste-cache|backups|debug|ide)$/;

export async function sandboxNeeds(_: TurnRequest, site: TurnSite, env: Environment): Promise<HarnessNeeds> {
  const saved = fields((await savedSettings('claude', site, saveSettings)).values.env) as Environment;
  const all = { ...env, ...saved, ...variablesIn(managedPolicy(env).files) };
  const folder = claudeFolder(env);
  const cloud = cloudNeeds({ aws: all.CLAUDE_CODE_USE_BEDROCK, google: all.CLAUDE_CODE_USE_VERTEX }, all);
  const gateways = Object.keys(all).filter((name) => /^ANTHROPIC_\w*BASE_URL$/.test(name));
  return {
    home: {
      ...{ variable: 'CLAUDE_CONFIG_DIR', users: folder, source: folder, settings: SETTINGS, history: HISTORY },
      files: { '.claude.json': join(env.CLAUDE_CONFIG_DIR ? folder : homeOf(env), '.claude.json') },
      login: '.credentials.json',
    },
    hosts: [...HOSTS, ...gateways.flatMap((name) => hostsOfUrl(all[name])), ...cloud.hosts],
    variables: [...Object.keys(env).filter((name) => /^(?:ANTHROPIC|CLAUDE_CODE)_/.test(name)), ...cloud.variables],
    read: cloud.read,
    proxies: proxiesIn(saved),
  };
}

/** Claude Code's own sandbox cannot start inside ours, and a proxy that its settings name cannot be reached from there. */
export function sandboxSettings(pinned: Fields): Fields {
  const names = process.platform === 'linux' ? Object.keys(proxiesIn(fields(pinned.env))) : [];
  const env = names.map((name) => [name, /^no_/i.test(name) ? OWN_LOOPBACK : `http://localhost:${HTTP_PORT}`]);
  return { sandbox: { enabled: false }, env: Object.fromEntries(env) };
}

function proxiesIn(env: Fields): Environment {
  const proxies = Object.entries(env).filter(([name]) => /^(?:https?|no)_proxy$/i.test(name));
  return Object.fromEntries(proxies.map(([name, value]) => [name, String(value)]));
}
