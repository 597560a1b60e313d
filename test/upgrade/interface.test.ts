// Every command, flag, config key and JSON key of a release, read from its own build, must be in this checkout's build.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/host.ts';
import { night } from '../support/night.ts';
import { helpFacts, jsonFacts, lost, schemaFacts, subcommandsIn, untypedKeys, valuesByKey } from './facts.ts';
import { jsonOutputs } from './json-stories.ts';
import { buildRelease, RELEASES, releasedCli, releasedFile } from './releases.ts';
import { homeWith } from './support.ts';

describe.each(RELEASES)('this build has all of $version:', (release) => {
  const builds = [releasedCli(release), CLI];
  let helpOfRelease = null;
  const releasedCommands = () => (helpOfRelease ??= commandFacts(homeWith(releasedCli(release))));

  test('commands, aliases, arguments and flags', async () => {
    const [released, current] = await Promise.all([releasedCommands(), commandFacts(homeWith(CLI))]);

    // If the help pages were misread, there would be nothing to lose.
    expect(released).toEqual(
      expect.arrayContaining([
        'ouroboros doctor: has the alias preflight',
        'ouroboros exec: -f is --flow',
        'ouroboros exec: has the flow ralph_loop',
        'ouroboros mem orient: --max-chars defaults to 24000',
        'ouroboros skills install: --user takes no value',
      ]),
    );
    expect(lost(released, current)).toEqual([]);
  });

  test('the hidden command that installed completion scripts call', async () => {
    const complete = async (cli) => {
      const { stdout } = await homeWith(cli).ouroboros(['__complete', '--', 'sta']);
      return stdout.split('\n').map((line) => line.split('\t')[0]);
    };
    const [released, current] = await Promise.all(builds.map(complete));

    expect(released).toContain('status');
    expect(lost(released, current)).toEqual([]);
  });

  test('config keys, with their types and defaults', async () => {
    // `init` writes the schema that the build itself has, where the one in docs/ might be stale.
    const place = night({ home: homeWith(CLI), charter: null, config: null });
    await place.ouroboros('init');
    const current = schemaFacts(JSON.parse(place.read('.ouroboros/config.schema.json')));
    const released = schemaFacts(releasedSchema(release));

    expect(released).toContain('config.roles.actor.fallback[].harness accepts "codex"');
    expect(lost(released, current)).toEqual([]);
  });

  test('the values that an empty config resolves to', async () => {
    const [released, current] = await Promise.all(builds.map(defaultFacts));

    expect(released).toContain('config.roles.actor.timeout is 2700');
    expect(lost(released, current)).toEqual([]);
  });

  test('JSON keys, with their types', async () => {
    const [released, current] = await Promise.all(builds.map(jsonOutputs));
    const withJson = (await releasedCommands()).flatMap(
      (fact) => /^ouroboros (.+): --json takes/.exec(fact)?.[1] ?? [],
    );

    expect(Object.keys(released).sort(), 'the commands that the stories sample').toEqual(withJson.sort());
    for (const [command, outputs] of Object.entries(released)) {
      expect.soft(untypedKeys(command, outputs), 'keys to which no story gives a value').toEqual([]);
      expect.soft(lost(jsonFacts(command, outputs), jsonFacts(command, current[command]))).toEqual([]);
    }
  });
});

describe('the comparison', () => {
  const [release] = RELEASES;

  test.each([
    ['a removed flag', /^ {2}--all .*\n/m, '', ['clean: --all takes no value']],
    ['a flag that now takes a value', '  --all ', '  --all <kind> ', ['clean: --all takes no value']],
    ['a removed short form', '-n, --dry-run', '--dry-run', ['clean: -n is --dry-run', 'clean: -n takes no value']],
    ['an argument that is now required', '[run]', '<run>', ['clean: works without argument 1']],
    ['nothing in a new flag', 'Options:\n', 'Options:\n  --new  is new\n', []],
  ])('finds %s', async (_, before, after, expected) => {
    const { stdout: help } = await homeWith(releasedCli(release)).ouroboros(['clean', '--help']);

    expect(lost(helpFacts('clean', help), helpFacts('clean', help.replace(before, after))).sort()).toEqual(expected);
  });

  test('finds a config key that is gone, or has another type or default', () => {
    const changed = releasedSchema(release);
    delete changed.properties.goal;
    changed.properties.run.type = 'number';
    changed.properties.critic.default = 'rules';
    changed.properties.added = { type: 'string' };

    expect(lost(schemaFacts(releasedSchema(release)), schemaFacts(changed))).toEqual([
      'config.run accepts string',
      'config.goal defaults to ".ouroboros/goal.md"',
      'config.goal accepts string',
      'config.critic defaults to "agent"',
    ]);
  });

  test.each([
    ['a changed type', [{ n: '1' }], ['list[].n is number']],
    ['a second type', [{ n: 1 }, { n: '2' }], ['list[].n is number']],
    ['a new null', [{ n: 1 }, { n: null }], ['list[].n is never null']],
    ['a renamed key', [{ number: 1 }], ['list[].n is number', 'list[].n is never null']],
    ['nothing in a new key', [{ n: 1, added: true }], []],
  ])('finds %s in JSON', (_, output, expected) => {
    expect(lost(jsonFacts('list', [[{ n: 1 }]]), jsonFacts('list', [output]))).toEqual(expected);
  });
});

test('a release whose commit is missing, as in a shallow clone, fails with the remedy', async () => {
  await expect(buildRelease({ version: '0.0.1', commit: 'f'.repeat(40) })).rejects.toThrow('git fetch --unshallow');
});

/** The facts of a command and of all the commands below it. */
async function commandFacts(home, words = []) {
  const { stdout: help } = await home.ouroboros([...words, '--help']);
  const command = ['ouroboros', ...words].join(' ');
  const facts = helpFacts(command, help);
  for (const name of subcommandsIn(help)) {
    facts.push(...(name === 'help' ? [`${command} help: exists`] : await commandFacts(home, [...words, name])));
  }
  return facts;
}

/** Each value of the config that a build resolves when there is no file. */
async function defaultFacts(cli) {
  const place = night({ home: homeWith(cli), config: null });
  const { config } = JSON.parse((await place.attempt(['doctor', '--json', '--harness', 'command'])).stdout);
  return [...valuesByKey('config', [config])].flatMap(([key, values]) =>
    values.filter((value) => value?.constructor !== Object).map((value) => `${key} is ${JSON.stringify(value)}`),
  );
}

function releasedSchema(release) {
  return JSON.parse(readFileSync(releasedFile(release, 'docs/config.schema.json'), 'utf8'));
}
