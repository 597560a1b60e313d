import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HARNESS_NAMES } from '../activities/agents/harness/registry.ts';
import { buildProgram } from '../client/program.ts';
import { parseCharter } from '../core/charter/parse.ts';
import { parseConfig } from '../core/config/parse.ts';
import { defaultConfig } from '../core/config/schema.ts';

const root = join(import.meta.dirname, '..');
const read = (path) => readFileSync(join(root, path), 'utf8');
const markdownIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

const PAGES = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...markdownIn('docs')];
/** Agents are told of commands too. */
const TEXTS = [...PAGES, ...['activities', 'client', 'core'].flatMap(markdownIn)];

const program = buildProgram();
const blocks = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(([, body]) => body);
const flagsOf = (command) => command.options.flatMap(({ long, short }) => [long, short]).filter(Boolean);

/** What is wrong with a command line, as far as its command and flags go. */
function faultsOf(line) {
  const words = line.replace(/"[^"]*"|'[^']*'/g, 'TEXT').split(/[\s[\]]+/);
  let command = program;
  while (command.commands.length > 0 && /^[a-z]/.test(words[0] ?? '')) {
    const [name] = words.shift().split(/\\?\|/);
    command = command.commands.find((each) => [each.name(), ...each.aliases()].includes(name));
    if (!command) return [`no command "${name}" in: ${line}`];
  }
  const known = [...flagsOf(command), '--help'];
  return words
    .filter((word) => /^--?[a-z][\w-]*$/.test(word) && !known.includes(word))
    .map((flag) => `no flag ${flag} in: ${line}`);
}

function leaves(command, path = []) {
  if (command.commands.length === 0) return [[path.join(' '), command]];
  return command.commands
    .filter((each) => !each.name().startsWith('_'))
    .flatMap((each) => leaves(each, [...path, each.name()]));
}

test('a wrong command or flag would be noticed', () => {
  expect(
    ['run --for 8h', 'run --fro 8h', 'mem shwo', 'steer "use --force"'].map((line) => faultsOf(line).length),
  ).toEqual([0, 1, 1, 0]);
});

test.each(TEXTS)('every command and flag in %s exists', (page) => {
  const lines = [...read(page).matchAll(/(?:`|^ *(?:\$ )?)ouroboros ([^`#\n;&>]+)/gm)].map(
    ([, line]) => line.split(' | ')[0],
  );
  expect(lines.flatMap(faultsOf)).toEqual([]);
});

test('the commands page has every command, with exactly its flags', () => {
  const rows = [...read('docs/commands.md').matchAll(/^\| `([a-z ]+?)(?: [A-Z[][^`]*)?` +\|([^|]*)\|/gm)];
  const listed = Object.fromEntries(rows.map(([, name, flags]) => [name, (flags.match(/--[\w-]+/g) ?? []).sort()]));
  const actual = Object.fromEntries(
    leaves(program).map(([name, { options }]) => [name, options.map(({ long }) => long).sort()]),
  );
  expect(actual.run).toEqual(expect.arrayContaining(actual['schedule add']));
  expect(listed).toEqual({
    ...actual,
    'schedule add': [],
    doctor: actual.doctor.filter((flag) => flag === '--json' || !actual.run.includes(flag)),
  });
});

describe.each(PAGES)('%s', (page) => {
  const text = read(page);

  test('links only to files that exist, and names only npm scripts that do', () => {
    const links = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(root, dirname(page), link));
    expect(links.filter((path) => !existsSync(path))).toEqual([]);
    const scripts = [...text.matchAll(/npm run ([\w:]+)/g)].map(([, name]) => name);
    expect(scripts.filter((name) => !(name in JSON.parse(read('package.json')).scripts))).toEqual([]);
  });

  test('has only config keys that exist, and examples that load', () => {
    const config = defaultConfig();
    const keys = [...text.matchAll(/`(stop|limits|loop|git|graph|report|worktree)\.([a-z_]+)\b/g)];
    const unknown = keys.filter(([, section, key]) => !(key in config[section])).map(([whole]) => whole.slice(1));
    expect(unknown).toEqual(page.endsWith('from-python.md') ? ['graph.budget_units', 'report.poll'] : []);
    // A task file begins with `tasks:` too, but as a list.
    const isConfig = (body) => /^(\w+):/m.exec(body)?.[1] in config && !/^tasks:\s+- /.test(body);
    for (const yaml of blocks(text, 'yaml').filter(isConfig)) {
      expect(parseConfig(yaml, { file: page, harnesses: HARNESS_NAMES }).notes).toEqual([]);
    }
    for (const charter of blocks(text, 'markdown').filter((body) => body.startsWith('# Goal'))) {
      expect(parseCharter(charter, page).criteria).not.toEqual([]);
    }
  });
});

test('the README lists every page', () => {
  expect(markdownIn('docs').filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});
