import { expect, test } from 'vitest';
import { parseConfig } from '../../../core/config/parse.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { renderConfig } from '../../../core/config/template.ts';

const parse = (text) => parseConfig(text, { file: 'c.yml', harnesses: ['claude', 'codex'] });
const nothing = { harnesses: [], testCommand: null, worktreeSetup: null, schemaPath: 'config.schema.json' };

test('with nothing found, the template is the defaults but for following the base, and points at the schema', () => {
  const text = renderConfig(nothing);
  const defaults = defaultConfig();
  expect(defaults.git.follow_base).toBe(false);
  expect(parse(text)).toEqual({ config: { ...defaults, git: { ...defaults.git, follow_base: true } }, notes: [] });
  expect(text).toMatch(/^# yaml-language-server: \$schema=config\.schema\.json\n/);
});

test.each(['npm test', `echo "a: b" # it's *`, 'a\n  b', '! true'])('what was found comes back: %j', (command) => {
  const { config, notes } = parse(
    renderConfig({ ...nothing, harnesses: ['codex', 'claude'], testCommand: command, worktreeSetup: command }),
  );
  expect(notes).toEqual([]);
  expect([config.checks[0].run, config.worktree.setup]).toEqual([command, command]);
  expect(config.roles.critic).toMatchObject({ harness: 'codex', fallback: [{ harness: 'claude' }] });
});

test('the commented examples work once uncommented', () => {
  const { config, notes } = parse(
    renderConfig(nothing)
      .replace(/# (?=[a-z_]+: |- \{)/g, '')
      .replace('NAME', 'codex'),
  );
  expect(notes).toEqual([]);
  expect(config).toMatchObject({ stop: { max_usage: 0.8 }, metric: { goal: 'max' }, checks: [{ run: 'make test' }] });
});
