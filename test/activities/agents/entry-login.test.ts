// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's values are templates
import { expect, test } from 'vitest';
import { loginResolver } from '../../../activities/agents/entry-login.ts';
import { agentOf, HARNESS_NAMES, parseAgent } from '../../../activities/agents/harness/registry.ts';
import { withRunFlags } from '../../../activities/launch/flags.ts';
import { environmentOf } from '../../../activities/store/entry-environment.ts';
import { actorFor } from '../../../client/exec/chain.ts';
import { agentLabel } from '../../../core/chain.ts';
import { parseConfig } from '../../../core/config/parse.ts';

const shell = { HOME: '/home/nobody', A: 'key-a', ALSO_A: 'key-a', B: 'key-b', EMPTY: '', ODD: '~/$A' };
const entry = (agent, env) => ({ ...parseAgent(agent), env });
const parse = (text) => parseConfig(text, { file: 'c.yml', harnesses: HARNESS_NAMES });

test.each([
  ['claude', { MAX_THINKING_TOKENS: '9000', AWS_PROFILE: 'tests' }, 'claude'],
  ['claude', { CLAUDE_CONFIG_DIR: '~/.claude/' }, 'claude'],
  ['claude', { CLAUDE_CONFIG_DIR: '~/.claude-work' }, 'claude@work'],
  ['claude', { HOME: '/home/other' }, 'claude@other'],
  ['claude/big', { ANTHROPIC_BASE_URL: 'https://llm.test/v1', ANTHROPIC_AUTH_TOKEN: '$A' }, 'claude@llm.test/big'],
  ['claude', { ANTHROPIC_BASE_URL: 'https://hunter2@llm.test' }, 'claude@ANTHROPIC_BASE_URL'],
  ['claude', { ANTHROPIC_API_KEY: 'written-here' }, 'claude@key'],
  ['codex', { CODEX_HOME: '~/team/.codex' }, 'codex@team'],
  ['codex', { ANTHROPIC_API_KEY: '$A' }, 'codex'],
  ['pi', { PI_CODING_AGENT_DIR: '~/.pi-b/agent' }, 'pi@b'],
  ['pi/google/gemini', { GEMINI_API_KEY: '${B}' }, 'pi@B/google/gemini'],
])('%s with %j is called %s', (agent, env, label) => {
  const resolved = loginResolver(shell)(entry(agent, env));
  expect([agentLabel(resolved), agentLabel(agentOf(resolved))]).toEqual([label, label]);
});

test('one login is one account however it is spelled, and two logins never share a name', () => {
  const resolve = loginResolver(shell);
  const [a, sameA, b, one, sameOne, two] = [
    { ANTHROPIC_API_KEY: '$A' },
    { ANTHROPIC_API_KEY: '${ALSO_A}', DEBUG: '1' },
    { ANTHROPIC_API_KEY: '$B' },
    { CLAUDE_CONFIG_DIR: '~/one/work' },
    { CLAUDE_CONFIG_DIR: '${HOME}/one/work/' },
    { CLAUDE_CONFIG_DIR: '~/two/work' },
  ].map((env) => agentOf(resolve(entry('claude', env))));
  expect([sameA, sameOne]).toEqual([a, one]);
  expect(new Set([a, b, one, two].map(agentLabel)).size).toBe(4);
});

test('values are filled in once', () => {
  const env = { ONE: '~/x:~/y:a~', TWO: '${A}-$B', THREE: '$$A costs 5$', FOUR: '$ODD' };
  expect(environmentOf(entry('pi', env), shell)).toMatchObject({
    ONE: '/home/nobody/x:/home/nobody/y:a~',
    TWO: 'key-a-key-b',
    THREE: '$A costs 5$',
    FOUR: '~/$A',
  });
});

test.each([
  [{ X: '$NONE', Y: '${EMPTY}' }, 'needs NONE and EMPTY, which are unset or empty'],
  [{ X: '$constructor' }, 'needs constructor'],
  [{ CLAUDE_CONFIG_DIR: 'logins/work' }, 'Expected an absolute path for CLAUDE_CONFIG_DIR'],
])('%j is refused at the launch', (env, message) => {
  expect(() => loginResolver(shell)(entry('claude', env))).toThrow(message);
});

test.each([
  ['[A=b]', 'expected variables with their values'],
  ['{ A-B: c }', 'expected the name of a variable'],
  ['{ OUROBOROS_ROLE: user }', 'the loop sets this variable'],
  ['{ A: "$(cat key)" }', 'no shell reads this value'],
  ['{ A: "${B:-c}" }', 'no shell reads this value'],
  ['{ A: ~root/x }', 'only your own home'],
  ['{ A: [b] }', 'expected text, found a list'],
  ['{ A: ${B} }', 'Put the value in quotes'],
])('env: %s is refused with its line', (env, message) => {
  expect(() => parse(`roles:\n  actor:\n    env: ${env}\n`)).toThrow(new RegExp(`^c.yml:3: .*${message}`));
});

test('only a secret that is written in the file is warned of', () => {
  const lines = ['ANTHROPIC_API_KEY: ${A}', 'AUTHORIZATION: Bearer $A', 'MAX_TOKENS: 12000', 'DB_PASSWORD: hunter22'];
  const { notes } = parse(`roles:\n  actor:\n    env:\n${lines.map((line) => `      ${line}\n`).join('')}`);
  expect(notes).toEqual([expect.stringMatching(/^c.yml:7: DB_PASSWORD seems to hold a secret/)]);
});

test('an agent that is named by a flag gets the env of its own entry', () => {
  const { config } = parse(
    'roles: { actor: { harness: claude, env: { A: a }, fallback: [{ harness: claude, env: { B: b } }] } }',
  );
  expect(withRunFlags(config, { actor: 'codex' }).roles.actor.env).toEqual({});
  const { env, fallback } = actorFor(['claude', 'claude', 'codex'], config.roles.actor, null);
  expect([env, ...fallback.map((each) => each.env)]).toEqual([{ A: 'a' }, { B: 'b' }, {}]);
});
