import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { installRealClis } from '../../../scripts/real-clis.mjs';
import { makeRepository, scratchFolder, writeFiles } from '../../support/scratch.ts';
import { startModelServer } from './model-server.ts';

export const CLIS = ['claude', 'codex', 'pi'];
export const API_KEY = 'sk-ant-api03-made-up';

/**
 * The real CLIs, a repository, a scratch home and a scripted model, all gone when the test ends.
 * `env` is a whole environment, with nothing of this machine's in it. `logins` holds `subscription`, `key`, both or
 * neither. Pi's subscription is ChatGPT and its key is Anthropic's; its default model follows.
 */
export async function openLab({ logins = ['subscription'] } = {}) {
  const programs = installRealClis();
  const root = scratchFolder();
  const [bin, home, tmp] = ['bin', 'home', 'tmp'].map((name) => join(root, name));
  for (const folder of [bin, home, tmp]) mkdirSync(folder);
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bin, name));
  const model = await startModelServer(programs.node);
  onTestFinished(model.close);
  const subscribed = logins.includes('subscription');
  writeFiles(home, { ...settings(model.url, subscribed), ...(subscribed && subscriptions()) });
  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: tmp,
    TZ: 'America/New_York',
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    ...offline(model.url),
    ...(logins.includes('key') && { ANTHROPIC_API_KEY: API_KEY, CODEX_API_KEY: API_KEY }),
  };
  return { root, home, env, model, repository: makeRepository(join(root, 'repository')) };
}

/** The model server is also the proxy, and tunnels nothing, so a CLI that calls home gets nowhere. */
function offline(url) {
  return {
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1',
    ANTHROPIC_BASE_URL: `${url}/claude`,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/codex/oauth/token`,
    PI_OFFLINE: '1',
    PI_TELEMETRY: '0',
  };
}

function settings(url, subscribed) {
  const [defaultProvider, defaultModel] = subscribed
    ? ['openai-codex', 'gpt-6.1-sol']
    : ['anthropic', 'claude-sonnet-4-6'];
  const pi = { baseUrl: `${url}/pi` };
  return {
    '.gitconfig': '[user]\nname = User\nemail = user@example.com\n',
    '.codex/config.toml': [
      `openai_base_url = "${url}/codex/v1"`,
      `chatgpt_base_url = "${url}/codex/backend-api"`,
      'check_for_update_on_startup = false',
      'analytics.enabled = false',
      'features = { plugins = false, apps = false, enable_request_compression = false }\n',
    ].join('\n'),
    '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: pi, 'openai-codex': pi } }),
    '.pi/agent/settings.json': JSON.stringify({ transport: 'sse', defaultProvider, defaultModel }),
  };
}

function subscriptions() {
  const expires = Date.now() + 10 * 86_400_000;
  const claims = {
    exp: Math.floor(expires / 1000),
    'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'made-up' },
  };
  const jwt = [{ alg: 'none' }, claims, 'made-up'].map((part) =>
    Buffer.from(JSON.stringify(part)).toString('base64url'),
  );
  const token = jwt.join('.');
  return {
    '.claude/.credentials.json': JSON.stringify({
      claudeAiOauth: {
        accessToken: 'sk-ant-oat01-made-up',
        refreshToken: 'made-up',
        expiresAt: expires,
        scopes: ['user:inference'],
        subscriptionType: 'max',
      },
    }),
    '.codex/auth.json': JSON.stringify({
      auth_mode: 'chatgpt',
      last_refresh: new Date().toISOString(),
      tokens: { id_token: token, access_token: token, refresh_token: 'made-up', account_id: 'made-up' },
    }),
    '.pi/agent/auth.json': JSON.stringify({
      'openai-codex': { type: 'oauth', access: token, refresh: 'made-up', expires, accountId: 'made-up' },
    }),
  };
}
