import type { CriticAnswer, ScribeAnswer } from '../../core/answers.ts';

/** What the scripted agent does and says in one iteration, in each role. */
export interface ScriptedIteration {
  files: Record<string, string>;
  report: string;
  critic: Partial<CriticAnswer>;
  scribe: Partial<ScribeAnswer>;
}

const TESTED = 'gap-function-has-tests-they-pass';
const EXAMPLES = 'gap-every-example-title-gets-right';
const COMMAND = 'gap-command-prints-slug-readme-shows';

const slugWith = (...steps: string[]): string =>
  `export function slug(title) {\n  return title\n${['.toLowerCase()', ...steps, ".replace(/[^a-z0-9]+/g, '-')", ".replace(/^-|-$/g, '');"].map((step) => `    ${step}\n`).join('')}}\n`;

const testsOf = (...cases: [string, string, string][]): string =>
  `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { slug } from './slug.js';\n\n${cases
    .map(
      ([name, title, wanted]) => `test('${name}', () => assert.equal(slug(${JSON.stringify(title)}), '${wanted}'));\n`,
    )
    .join('')}`;

const PUNCTUATION = [".replaceAll('&', ' and ')", `.replaceAll("'", '')`];
const DECOMPOSE = [".normalize('NFKD')", ".replace(/\\p{M}/gu, '')"];
const WORDS: [string, string, string] = ['joins words with hyphens', ' A quick, brown fox! ', 'a-quick-brown-fox'];
const SIGNS: [string, string, string] = ['spells out & and drops apostrophes', "Tom & Ann's", 'tom-and-anns'];
const ACCENTS: [string, string, string] = [
  'keeps accented letters, without the accent',
  'Größe à la carte',
  'grosse-a-la-carte',
];

const summary = (percent: number, state: string): string =>
  `The run is building **slug**, which turns page titles into URL slugs. ${state}\n\n| Measure | At the start | Now |\n| --- | --- | --- |\n| Examples that come out right | 10% | ${percent}% |`;

export const SCRIPT: ScriptedIteration[] = [
  {
    files: { 'slug.js': slugWith(), 'slug.test.js': testsOf(WORDS) },
    report:
      'Subject: Turn words into a hyphenated slug\nChanged: slug() lower-cases a title and joins its words.\nEvidence: node slug.test.js passes.\nQuestion: Should "&" be dropped, or spelled out as "and"?',
    critic: {
      verdict: 'answer',
      reason: 'The basic slug works and is tested. The question policy settles the "&".',
      question: 'Should "&" be dropped, or spelled out as "and"?',
      reply:
        'Spell it out: "salt-and-pepper" reads better in a URL. Do that next, drop apostrophes too, and test both.',
      did: 'Wrote the basic slug, with a test',
      doing: 'Handle ampersands and apostrophes',
    },
    scribe: {
      title: 'Plain titles become hyphenated slugs',
      what: 'slug() in slug.js lower-cases a title and joins its words with hyphens.',
      why: 'Everything else builds on it. It was decided for the owner that "&" becomes "and".',
      method: 'Two regular expressions, tested in slug.test.js.',
      result: 'Plain titles work. Ampersands, apostrophes and accents do not yet.',
      impacts: [{ claim: TESTED, change: 'The first test exists and passes.' }],
      summary: summary(40, 'Plain titles work; punctuation and accents are next.'),
    },
  },
  {
    files: { 'slug.js': slugWith(...PUNCTUATION), 'slug.test.js': testsOf(WORDS, SIGNS) },
    report:
      'Subject: Spell out ampersands and drop apostrophes\nChanged: "&" becomes "and", and apostrophes vanish.\nEvidence: node slug.test.js passes.\nNot done: nothing. The goal is done.',
    critic: {
      verdict: 'done_rejected',
      reason:
        'The change is good, but the goal is not done: three examples with accents fail, and there is no command.',
      reply: 'Make "Crème brûlée", "São Paulo" and "Straße" come out right, with a test.',
      did: 'Handled punctuation, and claimed to be done too early',
      doing: 'Handle accented letters',
    },
    scribe: {
      title: 'Ampersands and apostrophes are handled',
      what: 'slug() spells out "&" and removes apostrophes.',
      why: 'Three of the examples need it.',
      method: 'Two replacements before the words are joined, with a test.',
      result: 'The actor said that the goal was done. It is not: accented titles still fail.',
      impacts: [{ claim: EXAMPLES, change: 'Seven of ten are right.' }],
      summary: summary(70, 'Punctuation works. A claim of "done" was refused, because accented titles still fail.'),
    },
  },
  {
    files: {
      'slug.js': slugWith(
        ...PUNCTUATION,
        ".replace('crème brûlée', 'creme brulee')",
        ".replace('são', 'sao')",
        ".replace('straße', 'strasse')",
      ),
    },
    report:
      'Subject: Get the accented examples right\nChanged: the three failing examples now come out right.\nEvidence: node score.js prints 100.',
    critic: {
      verdict: 'reject',
      reason: 'slug.js names the three examples one by one. The score rises, but "Café" would still become "caf".',
      reply:
        'Use a general rule: decompose with normalize("NFKD") and drop the marks. Test it on a title that is not an example.',
      did: 'Special-cased the three failing examples',
      doing: 'Remove accents by a general rule',
    },
    scribe: {
      title: 'Special cases for the accented examples',
      what: 'Each failing example was replaced by name in slug.js.',
      why: 'It was meant to get every example right.',
      method: 'Three literal replacements.',
      result: 'It scored 100, but helped no other title, and the quality bar forbids it. A general rule is needed.',
      summary: summary(70, 'A change that special-cased the examples was rejected and reverted.'),
    },
  },
  {
    files: {
      'slug.js': slugWith(...PUNCTUATION, ".replace('ß', 'ss')", ...DECOMPOSE),
      'slug.test.js': testsOf(WORDS, SIGNS, ACCENTS),
    },
    report:
      'Subject: Remove accents by Unicode decomposition\nChanged: letters are decomposed and their marks dropped; ß becomes ss.\nEvidence: node slug.test.js passes; node score.js prints 100.',
    critic: {
      verdict: 'revise',
      reason:
        'The rule is general and every check passes, but only the first ß is replaced: "Großstraße" becomes "grossstra-e".',
      reply:
        'In slug.js, replace every ß and not just the first. Add a test with two of them, and change nothing else.',
      did: 'Removed accents by a general rule, with one defect',
      doing: 'Replace every ß',
    },
    scribe: {
      title: 'Accents are removed by Unicode decomposition',
      what: 'slug() decomposes letters and drops their marks. ß, which does not decompose, becomes ss.',
      why: 'The last three examples need it, and special cases were a dead end.',
      method: 'normalize("NFKD"), tested on a title that is not an example.',
      result: 'All ten examples are right, but a second ß in a title is lost. The change is held for that fix.',
      summary: summary(70, 'A general rule for accents is held until one defect in it is fixed.'),
    },
  },
  {
    files: {
      'slug.js': slugWith(...PUNCTUATION, ".replaceAll('ß', 'ss')", ...DECOMPOSE),
      'slug.test.js': testsOf(WORDS, SIGNS, ACCENTS, ['replaces every ß', 'Großstraße', 'grossstrasse']),
    },
    report:
      'Subject: Replace every ß\nChanged: replace became replaceAll.\nEvidence: the new test failed before, and node slug.test.js passes now.',
    critic: {
      verdict: 'continue',
      reason: 'The defect is fixed and tested, so the rule for accents is sound.',
      reply: 'Add cli.js, which prints the slug of its arguments, and a README that shows it.',
      did: 'Fixed the defect, so both changes are kept',
      doing: 'Add the command and the README',
    },
    scribe: {
      title: 'Every ß is replaced',
      what: 'slug() uses replaceAll for ß.',
      why: 'The critic found that a second ß was lost.',
      method: 'One word changed, with a test on "Großstraße".',
      result: 'All ten examples are right, and the held change is kept with its fix.',
      impacts: [{ claim: EXAMPLES, change: 'All ten are right.' }],
      summary: summary(100, 'Every example is right. The command and the README remain.'),
    },
  },
  {
    files: {
      'cli.js': "import { slug } from './slug.js';\n\nconsole.log(slug(process.argv.slice(2).join(' ')));\n",
      'README.md':
        '# slug\n\nTurns a title into a URL slug.\n\n    $ node cli.js "Fish & Chips à gogo"\n    fish-and-chips-a-gogo\n',
    },
    report:
      'Subject: Add the command and the README\nChanged: cli.js prints the slug of its arguments.\nEvidence: the example in the README prints what it says.\nNot done: nothing. Every criterion holds.',
    critic: {
      verdict: 'done_accepted',
      reason: 'Both checks pass, and cli.js does what the README shows.',
      reply: 'Keep every criterion true.',
      did: 'Added the command and the README',
      doing: 'Nothing is left',
      met: [COMMAND],
    },
    scribe: {
      title: 'A command prints the slug',
      what: 'cli.js prints the slug of its arguments, and README.md shows it.',
      why: 'It was the last open criterion.',
      method: 'A thin wrapper around slug().',
      result: 'All three criteria are met.',
      impacts: [{ claim: COMMAND, change: 'Both exist.' }],
      summary: summary(100, 'It is done: a tested function, a command and a README.'),
    },
  },
];
