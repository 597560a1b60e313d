import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../../core/config/parse.ts';
import { defaultConfig } from '../../../core/config/schema.ts';

const parse = (text) => parseConfig(text, { file: 'c.yml', harnesses: ['claude', 'codex', 'command'] });
const fixture = (name) => readFileSync(new URL(`../../fixtures/settings/${name}`, import.meta.url), 'utf8');
const clean = fixture('config.yml');
const parsed = parse(clean);

test('values arrive as milliseconds, fractions and whole chain entries', () => {
  const { config, notes } = parsed;
  expect(notes).toEqual([]);
  expect(config).toMatchObject({
    run: 'night',
    critic: 'rules',
    scribe: 'agent',
    idle_interval: 2_700_000,
    git: { tag_on_accept: false, revert_on_reject: true, allow_dirty: true },
    stop: { after: 28_800_000, until: '2030-01-31T07:30:00', max_iterations: 1200, max_usage: 0.8, max_cost_usd: 12.5 },
    limits: { reserve: { claude: 0.85 }, backoff: [5000, 120_000], grace: 15_000 },
    checks: [{ name: 'café tests', run: 'npm test', timeout: 90_000 }],
    metric: { run: 'node bench.js', goal: 'min', margin: 0.02, require_gain: false, timeout: 600_000 },
    report: { every: null, on: ['stopped', 'stuck'] },
  });
  expect(config.roles.actor).toMatchObject({
    model: 'opus',
    args: ['--max-turns', '40'],
    timeout: 5_400_000,
    idle_timeout: 900_000,
    fallback: [{ harness: 'codex', model: null, effort: 'high', args: [], command: null, env: {} }],
  });
});

describe('as people save it', () => {
  test.each(
    Object.entries({
      'CRLF and a BOM': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
      'quoted numbers': clean.replace(/: ([\d.]+)$/gm, ': "$1"'),
      'yes and no': clean.replace('false', 'No').replace('true', 'yes'),
      percentages: clean.replace('0.8\n', '80%\n').replace('0.85', '85 %'),
      'durations in words': clean.replace('8h', '8 hours').replace('1h30m', '90 min'),
      'off for null': clean.replace('null', 'off'),
      'capitals in values': clean.replace('rules', 'Rules').replace('harness: claude', 'harness: Claude'),
      'tabs for indentation': clean.replace(/^( {2})+/gm, (indent) => '\t'.repeat(indent.length / 2)),
      'no-break spaces': clean.replaceAll(' ', '\u00a0'),
      'curled quotes': clean.replace('npm test', '“npm test”'),
      'document markers': `---\n${clean}---\n`,
      'the code fence of a chat': `\`\`\`yaml\n${clean}\`\`\`\n`,
      'empty sections and keys': `${clean}loop:\ngraph:\n  pressure:\nworktree: { copy: }\n`,
      'one item for a list': clean.replace('\n  - bench/**', ' bench/**'),
      'an empty list item': clean.replace('protect:', 'protect:\n  -'),
    }),
  )('%s', (_, text) => expect(parse(text)).toEqual(parsed));

  test.each(['', '# Nothing yet.\n', '---\n', '{}', 'null', 'roles:\n  actor:\n    timeout:\nchecks:\n'])(
    '%j gives the defaults',
    (text) => expect(parse(text)).toEqual({ config: defaultConfig(), notes: [] }),
  );

  test('text that looks like a number or a boolean stays as typed', () => {
    const { config } = parse('run: 007\nroles: { actor: { model: 5.10, effort: none } }\nchecks: [true]');
    expect([config.run, config.roles.actor.model, config.roles.actor.effort]).toEqual(['007', '5.10', 'none']);
    expect(config.checks).toEqual([{ name: 'true', run: 'true', timeout: 600_000 }]);
  });

  test('anchors and merges share settings', () => {
    const { roles } = parse('roles:\n  critic: &c { harness: codex }\n  scribe: { <<: *c, model: m }').config;
    expect(roles.scribe).toMatchObject({ harness: 'codex', model: 'm', timeout: 1_200_000 });
  });

  test('null switches things off', () => {
    const text =
      'roles: { actor: { timeout: null } }\nlimits: { grace: ~, backoff: null, reserve: { codex: null } }\nreport: { notify: null, on: null }';
    const { roles, limits, report } = parse(text).config;
    expect([roles.actor.timeout, limits.grace, limits.backoff, limits.reserve]).toEqual([null, 0, [0], {}]);
    expect([report.notify, report.on]).toEqual(['none', []]);
  });
});

describe('faults', () => {
  test.each([
    ['\nstop:\n  max_iteration: 5', 'c.yml:3: unknown key "stop.max_iteration". Did you mean "max_iterations"?'],
    ['stop:\n  budget: 5', 'c.yml:2: unknown key "stop.budget". Use one of after, until,'],
    ['stop:\n  max_cost: 5', 'Did you mean "max_cost_usd"?'],
    ['idleInterval: 5m', 'Did you mean "idle_interval"?'],
    ['sotp:\n  after: 8h', 'Did you mean "stop"?'],
    ['stop:\nafter: 8h', 'c.yml:2: unknown key "after". Did you mean "stop.after"?'],
    ['stop.after: 8h', 'Write "after:" indented under "stop".'],
    ['git:\n  protect: [a]', 'Write "protect:" with no indentation.'],
    [
      'roles:\n  actor:\n    fallback:\n      - harness: codex\n        modle: x',
      'c.yml:5: unknown key "roles.actor.fallback[0].modle"',
    ],
    ['limits:\n  reserve: { other: 0.5 }', 'Use one of claude, codex, command.'],
    [
      'roles:\n  actor:\n    harness: cluade',
      'c.yml:3: roles.actor.harness: expected one of claude, codex, command, found "cluade". Did you mean "claude"?',
    ],
    ['stop:\n  max_usage: 80', 'c.yml:2: stop.max_usage: expected a fraction'],
    ['stop:\n  until: 01/02/2031 07:30', 'c.yml:2: stop.until: "01/02/2031" can be read two ways'],
    ['roles:\n  actor: { timeout: 0 }', 'c.yml:2: roles.actor.timeout: expected more than 0'],
    ['roles:\n  actor: { command: ./agent --flag }', 'one item for each argument'],
    ['stop: 8h', 'c.yml:1: stop: expected keys such as "after:" indented below it, found "8h".'],
    ['- a\n- b', 'c.yml:1: expected keys such as "run:"'],
    ['run: my night', 'c.yml:1: run: expected a name'],
    ['checks:\n  - name: a', 'c.yml:2: checks[0].run: expected text, found nothing.'],
    ['checks:\n  - a\n  - { name: a, run: b }', 'c.yml:3: checks[1]: two checks are named "a"'],
    ['metric:\n  run:./bench', 'Put a space after the colon.'],
    ['metric: { run: a, margin: 0,02 }', 'c.yml:1: "02" is read as a key with no value'],
    ['protect:\n  - *.lock', 'c.yml:2: a value cannot start with "*". Put the value in quotes.'],
    ['protect:\n  - !docs', 'c.yml:2: a value cannot start with "!"'],
    ['checks:\n  - ! grep x y', 'c.yml:2: a value cannot start with "!"'],
    ['run: a\nrun: b', 'c.yml:2: this key is already set'],
    ['run: a\n---\nrun: b', 'c.yml:2: a second YAML document'],
    ['run: a\nprotect: [a\n', 'c.yml:2: not valid YAML'],
    ['run: a\n<<<<<<< HEAD\n', 'c.yml:2: a merge conflict'],
    ['roles:\n  actor:\n\tcritic:', 'c.yml:3: tabs make the indentation unclear'],
    ['hypergraph:\n  pressure: many', 'c.yml:2: graph.pressure: expected a whole number'],
  ])('%j', (text, message) => {
    expect(() => parse(text)).toThrow(
      expect.objectContaining({ name: 'UsageError', message: expect.stringContaining(message) }),
    );
  });

  test('every bad value is told at once, in the order of the file', () => {
    expect(() => parse('stop: { after: x }\ncritic: y')).toThrow(/^c\.yml:1: stop\.after.*\nc\.yml:2: critic/);
  });

  test('any other unknown key is a note', () => {
    expect(parse('owner: me\ngit:\n  constructor: x')).toEqual({
      config: defaultConfig(),
      notes: ['c.yml:1: unknown key "owner" is ignored.', 'c.yml:3: unknown key "git.constructor" is ignored.'],
    });
  });
});

describe('a config of the Python Ouroboros', () => {
  test('loads with one note', () => {
    const { config, notes } = parse(fixture('python-config.yml'));
    expect(notes).toEqual([
      expect.stringMatching(/^c\.yml:2: keys of the Python.*backend.*roles\.reporter.*publication\.$/),
    ]);
    expect(config).toMatchObject({
      stop: { after: 36_000_000, max_stuck: 25 },
      graph: { reconcile_every: 4 },
      report: { on: ['needs_human', 'stopped'] },
      roles: { scribe: { harness: 'claude', fallback: [{ harness: 'codex' }] } },
    });
  });

  test('hypergraph is graph', () => {
    expect(parse('hypergraph: { pressure: 7 }')).toMatchObject({ config: { graph: { pressure: 7 } }, notes: [] });
  });

  test('the worker-writer loop is the two-turn loop, with its own agents', () => {
    const roles =
      'roles:\n  actor: { harness: claude }\n  worker: { harness: codex, model: m }\n  writer: { timeout: 15m }';
    for (const loop of ['worker-writer', '{ kind: worker-writer }']) {
      expect(parse(`loop: ${loop}\ncritic: rules\nscribe: agent\n${roles}`)).toMatchObject({
        notes: [],
        config: {
          critic: 'agent',
          scribe: 'critic',
          roles: { actor: { harness: 'codex', model: 'm' }, critic: { timeout: 900_000 } },
        },
      });
    }
    expect(parse('loop: worker-writer').config.scribe).toBe('critic');
    expect(parse(`loop: standard\n${roles}`).config).toMatchObject({
      scribe: 'agent',
      roles: { actor: { harness: 'claude' } },
    });
    expect(() => parse(`loop: worker-writer\n${roles.replace('15m', 'soon')}`)).toThrow(/^c\.yml:5: /);
  });

  test('what the user would miss gets a warning of its own', () => {
    expect(parse('memory: governor\nmemory_max: 40G\nloop: { kind: council }').notes).toEqual([
      expect.stringMatching(/^c\.yml:1: .*"governor", which is not imported/),
      expect.stringMatching(/^c\.yml:3: the "council" loop is not available/),
    ]);
  });

  test("memory_max is read in systemd's spellings", () => {
    const limits = ['40G', 'infinity', 'null'].map((size) => parse(`memory_max: ${size}`).config.memory_max);
    expect(limits).toEqual([40 * 2 ** 30, null, null]);
  });
});
