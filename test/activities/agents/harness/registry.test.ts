import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { adapterFor, agentOf, DETECTED_HARNESSES, parseAgent } from '../../../../activities/agents/harness/registry.ts';
import { agentLabel } from '../../../../core/chain.ts';
import { UsageError } from '../../../../core/errors.ts';
import { scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { turnRequest } from './replay.ts';

test.each([
  ['claude', null, null],
  ['claude:max', null, 'max'],
  ['claude/claude-opus-5:high', 'claude-opus-5', 'high'],
  ['pi/ollama/qwen3:32b', 'ollama/qwen3:32b', null],
  ['pi/ollama/qwen3:32b:off', 'ollama/qwen3:32b', 'off'],
  ['command/big:max', 'big:max', null],
])('%s has the model %s and the effort %s', (text, model, effort) => {
  expect(parseAgent(text)).toMatchObject({ model, effort });
  expect(agentLabel(parseAgent(text))).toBe(text);
});

test.each([
  ['gemini/pro', 'Unknown harness "gemini". Choose one of: claude, codex, pi, command.'],
  ['', 'Unknown harness ""'],
  ['claude:hgih', 'Unknown effort "hgih" for claude. Choose one of: low, medium, high, xhigh, max.'],
  ['claude/', 'Expected harness[/model][:effort]'],
  ['claude/opus:', 'Expected harness[/model][:effort]'],
])('"%s" is refused with the choices', (text, message) => {
  expect(() => parseAgent(text)).toThrow(UsageError);
  expect(() => parseAgent(text)).toThrow(message);
});

test("Pi's account is its provider's", () => {
  const flagged = { ...parseAgent('pi/meta/llama'), args: ['--provider', 'openrouter'] };
  const entries = [parseAgent('pi'), parseAgent('pi/anthropic/a'), parseAgent('pi/anthropic/b:low'), flagged];

  expect(entries.map((entry) => agentOf(entry).account)).toEqual([
    'pi-default',
    'pi-anthropic',
    'pi-anthropic',
    'pi-openrouter',
  ]);
});

/** A home whose `bin`, which is all of PATH, holds one shell script. */
function homeWith(name, script, files = {}) {
  const home = scratchFolder();
  writeFiles(home, { [`bin/${name}`]: `#!/bin/sh\necho "$@" >> "$HOME/calls"\n${script}\n`, calls: '', ...files });
  chmodSync(join(home, 'bin', name), 0o755);
  const calls = () => readFileSync(join(home, 'calls'), 'utf8');
  return { env: { HOME: home, PATH: join(home, 'bin') }, calls };
}

describe('a probe', () => {
  const probe = (name, env, billing = 'auto') => adapterFor(name).probe(parseAgent(name), env, billing);

  test.each(DETECTED_HARNESSES)('says how to install %s', async (name) => {
    const problem = expect.stringContaining('npm install -g @');

    expect(await probe(name, { PATH: scratchFolder() })).toMatchObject({ state: 'missing', problem });
  });

  test('asks an old Pi for nothing but its version', async () => {
    const { env, calls } = homeWith('pi', 'echo 0.74.2 >&2');

    expect(await probe('pi', env)).toMatchObject({ state: 'unsupported', problem: expect.stringContaining('Node 22') });
    expect(calls()).toBe('--version\n');
  });

  test('gives the cause when a CLI cannot start', async () => {
    const { env } = homeWith('pi', 'echo "file.js:1\nSyntaxError: bad flags\nNode.js v20.1.0" >&2; exit 1');

    expect((await probe('pi', env)).problem).toMatch(/SyntaxError: bad flags.*Node 22/);
  });

  test("needs no login of Codex's for the user's own provider", async () => {
    const files = { '.codex/config.toml': 'model_provider = "local"\n' };
    const { env } = homeWith('codex', '[ "$1" = --version ] && echo 0.177.3', files);

    expect(await probe('codex', env)).toMatchObject({ state: 'ready', payer: 'Codex\'s model provider "local"' });
  });

  test("finds Codex's provider after a value of several lines", async () => {
    const files = { '.codex/config.toml': 'notes = """\n[todo]\n"""\n"model_provider" = "local"\n' };
    const { env } = homeWith('codex', '[ "$1" = --version ] && echo 0.177.3', files);

    expect((await probe('codex', env)).payer).toBe('Codex\'s model provider "local"');
  });

  test('lets Codex spend OPENAI_API_KEY only when billing is api', async () => {
    const env = { ...homeWith('codex', '[ "$1" = --version ] && echo 0.177.3').env, OPENAI_API_KEY: 'made-up' };

    expect((await probe('codex', env)).state).toBe('logged_out');
    expect((await probe('codex', env, 'api')).payer).toBe('the API key in OPENAI_API_KEY');
  });
});

test.each([
  ['claude', 'ANTHROPIC_API_KEY', { '.claude/.credentials.json': '{"claudeAiOauth":{}}' }],
  ['codex', 'CODEX_API_KEY', { '.codex/auth.json': '{"tokens":{}}' }],
])('%s loses %s to a subscription without being asked about its login', async (name, key, files) => {
  const { env, calls } = homeWith(name, '', files);
  const site = { cwd: env.HOME, scratch: env.HOME, env: { ...env, [key]: 'made-up' } };
  const keyWith = async (billing) =>
    (await adapterFor(name).invoke(turnRequest(parseAgent(name), { billing }), site)).env[key];

  expect([await keyWith('auto'), await keyWith('api')]).toEqual([undefined, 'made-up']);
  expect(calls()).toBe('');
});
