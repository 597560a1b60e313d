import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { keyVariables } from '../../activities/agents/harness/pi/billing.ts';
import { writeFiles } from '../support/scratch.ts';
import { API_KEY, CLIS, openLab } from './support/lab.ts';
import { probe, takeTurn } from './support/turn.ts';

const SUBSCRIPTIONS = { claude: 'Claude', codex: 'ChatGPT', pi: 'ChatGPT' };
const KEYS = {
  claude: 'the API key in ANTHROPIC_API_KEY',
  codex: 'the API key in CODEX_API_KEY',
  pi: 'your anthropic API key',
};

describe.each(CLIS)('%s', (cli) => {
  test('is found logged out without a model call', async () => {
    const lab = await openLab({ logins: [] });

    const readiness = await probe(lab, cli);

    expect(readiness).toMatchObject({ state: 'logged_out', problem: expect.stringContaining('login') });
    expect(readiness.version).toMatch(/^\d+\.\d+\.\d+$/);
    expect(lab.model.requests).toEqual([]);
  });

  test('spends a subscription rather than a key in the environment, and says so', async () => {
    const lab = await openLab({ logins: ['subscription', 'key'] });
    const payer = `your ${SUBSCRIPTIONS[cli]} subscription`;

    expect(await probe(lab, cli)).toMatchObject({ state: 'ready', payer, meters: { usage: true } });
    expect(lab.model.requests).toEqual([]);
    expect((await takeTurn(lab, cli)).kind).toBe('ok');
    expect(lab.model.requests[0].credential).toMatch(/^(?:sk-ant-oat|ey)/);
  });

  test('spends the key when there is nothing else, and says so', async () => {
    const lab = await openLab({ logins: ['key'] });

    expect(await probe(lab, cli)).toMatchObject({ state: 'ready', payer: KEYS[cli], meters: { usage: false } });
    await takeTurn(lab, cli);
    expect(lab.model.requests[0].credential).toBe(API_KEY);
  });
});

test.each(['claude', 'codex'])('%s spends the key beside a subscription when billing is api', async (cli) => {
  const lab = await openLab({ logins: ['subscription', 'key'] });

  expect((await probe(lab, cli, 'api')).payer).toBe(KEYS[cli]);
  await takeTurn(lab, cli, { billing: 'api' });
  expect(lab.model.requests[0].credential).toBe(API_KEY);
});

test("Pi spends a provider's key beside its login only when billing is api, in the same session", async () => {
  const lab = await openLab({ logins: ['key'] });
  const anthropic = { type: 'oauth', access: 'sk-ant-oat01-made-up', refresh: 'made-up', expires: Date.now() + 1e9 };
  writeFiles(lab.home, { '.pi/agent/auth.json': JSON.stringify({ anthropic }) });

  expect((await probe(lab, 'pi', 'api')).payer).toBe('the API key in ANTHROPIC_API_KEY');
  expect((await probe(lab, 'pi')).payer).toContain('extra usage');
  const { session } = await takeTurn(lab, 'pi', { billing: 'api' });
  await takeTurn(lab, 'pi', { resume: { session, outputTokens: null } });

  expect(lab.model.requests.map(({ credential }) => credential)).toEqual([API_KEY, anthropic.access]);
});

test("Pi's probe follows the model to its provider", async () => {
  const lab = await openLab();

  expect((await probe(lab, 'pi/gpt-6-sol')).payer).toBe('your ChatGPT subscription');
  expect((await probe(lab, 'pi/anthropic/claude-sonnet-4-6')).state).toBe('logged_out');
});

test("a gateway's token is not taken for the Claude subscription", async () => {
  const lab = await openLab();
  lab.env.ANTHROPIC_AUTH_TOKEN = 'made-up-gateway-token';

  expect((await probe(lab, 'claude')).payer).toBe('the token in ANTHROPIC_AUTH_TOKEN');
  await takeTurn(lab, 'claude');
  expect(lab.model.requests[0].credential).toBe('made-up-gateway-token');
});

test("a Codex provider that a profile sets needs no login of Codex's, only its own key", async () => {
  const lab = await openLab({ logins: [] });
  const provider = `name = "Work"\nbase_url = "${lab.model.url}/codex/work"\nenv_key = "WORK_KEY"\n`;
  writeFiles(lab.home, { '.codex/work.config.toml': `model_provider = "work"\n[model_providers.work]\n${provider}` });
  const role = { args: ['--profile', 'work'], access: 'read' };

  expect((await probe(lab, 'codex', 'auto', role)).problem).toContain('WORK_KEY');
  lab.env.WORK_KEY = API_KEY;
  expect(await probe(lab, 'codex', 'auto', role)).toMatchObject({
    state: 'ready',
    payer: expect.stringContaining('"work"'),
  });
  expect((await takeTurn(lab, 'codex', role)).kind).toBe('ok');
  expect(lab.model.requests).toMatchObject([{ credential: API_KEY, url: '/codex/work/responses' }]);
});

test("with billing: api, Pi's key is looked for in the variable that Pi reads for each provider", async () => {
  const lab = await openLab({ logins: [] });
  const library = join(realpathSync(join(lab.root, 'bin/pi')).split('/pi-coding-agent/')[0], 'pi-ai/dist');
  const script = `import { findEnvKeys } from '${library}/env-api-keys.js';
    import { MODELS } from '${library}/models.generated.js';
    const all = new Proxy({}, { get: (_, name) => /_(AUTH|OAUTH)_TOKEN$/.test(name) ? '' : 'set' });
    console.log(JSON.stringify(Object.keys(MODELS).map((provider) => [provider, findEnvKeys(provider, all)])));`;
  const { stdout } = await execa(join(lab.root, 'bin/node'), ['--input-type=module', '-e', script], {
    env: lab.env,
    extendEnv: false,
  });
  const known = JSON.parse(stdout).filter(([, variables]) => variables);

  expect(known.length).toBeGreaterThan(30);
  expect(known.map(([provider]) => [provider, keyVariables(provider)])).toEqual(known);
  Object.assign(lab.env, { GOOGLE_API_KEY: 'unused', GEMINI_API_KEY: API_KEY });
  expect((await probe(lab, 'pi/google/gemini-2.5-pro', 'api')).payer).toBe('the API key in GEMINI_API_KEY');
});
