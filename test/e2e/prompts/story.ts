// A night of six iterations on a small library, with answers as long as a model's. It has five criteria, a question,
// steering, a dead end, and a check that still fails at the end.
import { night } from '../../support/night.ts';

const COMPOUND = 'gap-durations-several-units-such-as';
const FRACTIONS = 'gap-fractions-such-as-1-5h';
const FORMAT = 'gap-format-inverse-parse-whole-seconds';
const ERRORS = 'gap-bad-input-throws-error-that';

const CHARTER = `# Goal: A strict duration parser

## Mission

Our scheduler reads timeouts such as "1h30m" from config files, and \`duration.js\` silently gets many of them wrong. Make it
read every sensible duration and refuse the rest. Correctness comes first, then clear errors, then a small file.

## Done criteria

- [ ] Durations of several units, such as 1h30m, parse to milliseconds
  - check: \`node examples.js compound\`
- [ ] Fractions such as 1.5h parse exactly
  - check: \`node examples.js fractions\`
- [ ] format() is the inverse of parse() for whole seconds
  - check: \`node examples.js format\`
- [ ] Bad input throws an error that names the column
  - check: \`node examples.js errors\`
- [ ] The README lists every unit, with an example of each

## Horizon ladder

- **short-term:** the smallest step that moves the first open criterion.
- **medium-term:** the other criteria, in order.
- **long-term:** ISO 8601 durations such as PT1H30M.

## Constraints

- No dependency, and nothing that evaluates its input as code.
- Do not push, publish or deploy anything.

## Question policy

- When input is ambiguous, refuse it.
- Otherwise choose what is easiest to undo, and say what was assumed.

## Exhaustion policy

maintain

## Quality bar

- New behaviour comes with a test in \`test.js\`, and the existing tests still pass.
- No test is weakened, skipped or deleted to get a pass.
`;

const EXAMPLES = `const { parse, format } = require('./duration.js');
const GROUPS = {
  compound: [[parse, '1h30m', 5400000], [parse, '2d4h5s', 187205000]],
  fractions: [[parse, '1.5h', 5400000], [parse, '1.1s', 1100]],
  format: [[format, 90000, '1m30s'], [format, 0, '0s']],
  errors: [[parse, '1x', 'column 2'], [parse, '1h30', 'column 5'], [parse, '', 'column 1']],
};
function attempt(call, input) {
  try { return call(input); } catch (error) { return /column \\d+/.exec(error.message)?.[0] ?? 'an error with no column'; }
}
const group = process.argv[2];
const cases = (GROUPS[group] ?? Object.values(GROUPS).flat()).map(([call, input, wanted]) => [input, wanted, attempt(call, input)]);
const wrong = cases.filter(([, wanted, found]) => wanted !== found);
if (!group) console.log(\`examples right: \${cases.length - wrong.length}\`);
else for (const [input, wanted, found] of wrong) console.log(\`\${JSON.stringify(input)}: expected \${wanted}, found \${found}\`);
process.exitCode = group && wrong.length > 0 ? 1 : 0;
`;

const sumOf = (pattern, value) => `  let total = 0;
  for (const [, amount, unit] of text.matchAll(${pattern})) total += ${value};
  return total;`;
const WHOLE = sumOf('/(\\d+)([smhd])/g', 'amount * UNITS[unit]');
const FRACTIONAL = sumOf('/(\\d+(?:\\.\\d+)?)([smhd])/g', 'Math.round(amount * UNITS[unit])');
const EVALUATED = "  return Math.round(eval(text.replace(/[smhd]/g, (unit) => '*' + UNITS[unit] + '+') + '0'));";
const SCANNED = `  let total = 0;
  const part = /(\\d+(?:\\.\\d+)?)([a-z]?)/y;
  for (let match = part.exec(text); match; match = part.exec(text)) {
    const [, amount, unit] = match;
    if (!UNITS[unit]) throw new Error(\`expected a unit at column \${match.index + amount.length + 1}\`);
    total += Math.round(amount * UNITS[unit]);
  }
  return total;`;
const formatOf = (ending) => `  let text = '';
  for (const [unit, size] of Object.entries(UNITS)) {
    if (ms >= size) text += Math.floor(ms / size) + unit;
    ms %= size;
  }
  return ${ending};`;

const library = (
  parse,
  format = "  return ms + 'ms';",
) => `const UNITS = { d: 86400000, h: 3600000, m: 60000, s: 1000 };

function parse(text) {
${parse}
}

function format(ms) {
${format}
}

module.exports = { parse, format };
`;

const ASSERTIONS = [
  "assert.equal(parse('2s'), 2000);",
  "assert.equal(parse('1h30m'), 5400000);",
  "assert.equal(parse('1.1s'), 1100);",
  "assert.equal(format(90000), '1m30s');",
  "assert.equal(format(0), '0s');",
  "assert.throws(() => parse('1x'), /column 2/);\nassert.throws(() => parse('1h30'), /column 5/);",
];
const tests = (count) =>
  `const assert = require('node:assert/strict');\nconst { parse, format } = require('./duration.js');\n\n${ASSERTIONS.slice(0, count).join('\n')}\n`;

const handOff = (unit, stop, expected) =>
  `Unit: ${unit}\nStop when: ${stop}\nStart from: duration.js, test.js, examples.js\nExpect: ${expected}`;
const summary = (state, right) =>
  `The run is making \`duration.js\` read every sensible duration and refuse the rest. ${state} ${right} of the 9 examples are right; none was at the start.`;

const ITERATIONS = [
  {
    files: { 'duration.js': library(WHOLE), 'test.js': tests(2) },
    report: `Subject: Add up the parts of a compound duration
Changed: parse() sums every amount and unit, where it used to read only the first.
Evidence: node test.js and node examples.js compound both exit 0.
Machine: tests: run node test.js; there is no package.json, so npm test fails
Next: fractions`,
    critic: {
      verdict: 'continue',
      reason: 'parse() in duration.js now sums all parts, test.js covers 1h30m, and the compound check passes.',
      did: 'Made compound durations parse',
      doing: 'Parse fractions',
      reply: handOff(
        'accept a decimal amount in parse().',
        'a test of 1.1s passes.',
        '`node examples.js fractions` exits 0.',
      ),
    },
    record: {
      title: 'Compound durations are summed',
      what: 'parse() in duration.js adds up every amount and unit in its input.',
      why: 'It read only the first part, so 1h30m came out as one hour.',
      method: 'A global regular expression. Tested with node test.js and node examples.js compound.',
      result: '1h30m and 2d4h5s are right. Text between the parts is skipped without an error.',
      impacts: [{ claim: COMPOUND, change: 'Both examples pass.' }],
      machine: { tests: 'run `node test.js`; there is no package.json, so `npm test` fails' },
      summary: summary('Compound durations work.', 2),
    },
  },
  {
    files: { 'duration.js': library(FRACTIONAL), 'test.js': tests(3) },
    report: `Subject: Accept decimal amounts
Changed: an amount may have a fraction, and each part is rounded to a millisecond.
Evidence: node test.js and node examples.js fractions both exit 0.
Machine: network: there is none, so nothing can be installed
Question: Should a bare number such as "30" mean seconds?`,
    critic: {
      verdict: 'answer',
      reason: 'Fractions work and are tested. The question policy settles the bare number.',
      question: 'Should a bare number such as "30" mean seconds?',
      decision: 'No. It is ambiguous, so refuse it.',
      did: 'Made fractions parse',
      doing: 'Refuse bad input',
      reply: handOff(
        'make parse() throw on bad input.',
        'the three bad examples throw.',
        '`node examples.js errors` exits 0.',
      ),
    },
    record: {
      title: 'Fractions parse to whole milliseconds',
      what: 'parse() accepts amounts such as 1.5, and rounds each part.',
      why: 'Config files use 1.5h. It was decided for the owner that a bare number is refused.',
      method: 'Math.round on each part. Tested with node test.js and node examples.js fractions.',
      result: '1.1s is 1100, with no floating-point remainder.',
      impacts: [{ claim: FRACTIONS, change: 'Both examples pass.' }],
      machine: { network: 'there is none, so nothing can be installed' },
      summary: summary('Compound and fractional durations work.', 4),
    },
  },
  {
    files: { 'duration.js': library(EVALUATED) },
    report: `Subject: Let the engine refuse bad durations
Changed: parse() rewrites the text as arithmetic and evaluates it, so 1x is a syntax error.
Evidence: node test.js exits 0.
Not done: the errors name no column.`,
    critic: {
      verdict: 'reject',
      reason:
        'duration.js passes config text to eval(), which the charter forbids, and its errors can never name a column.',
      did: 'Evaluated durations as arithmetic',
      doing: 'Write format()',
      reply: handOff(
        'write format(), largest unit first.',
        'a test of 90000 passes.',
        "format(90000) returns '1m30s'.",
      ),
    },
    record: {
      title: 'Evaluating a duration as arithmetic',
      what: 'parse() rewrote its input as arithmetic and passed it to eval().',
      why: 'To have the engine refuse bad input.',
      method: 'A replace of each unit by its size. node test.js passed.',
      result: 'Columns need a scan that keeps its position, such as a sticky regular expression.',
      impacts: [{ claim: ERRORS, change: 'eval() cannot meet it.' }],
      summary: summary('Compound and fractional durations work; a first try at errors was reverted.', 4),
    },
  },
  {
    files: { 'duration.js': library(FRACTIONAL, formatOf('text')), 'test.js': tests(4) },
    report: `Subject: Format a duration, largest unit first
Changed: format() divides by each unit in turn, and skips those that come to zero.
Evidence: node test.js exits 0. node examples.js format fails on 0 alone.
Not done: format(0) is the empty string.`,
    critic: {
      verdict: 'continue',
      reason: 'format() is right for every positive input, and the report admits the gap at zero.',
      did: 'Wrote format()',
      doing: 'Format zero',
      reply: handOff("make format(0) return '0s'.", 'a test of it passes.', '`node examples.js format` exits 0.'),
    },
    record: {
      title: 'format() writes the largest unit first',
      what: 'format() in duration.js turns milliseconds into text such as 1m30s.',
      why: 'The scheduler prints timeouts back to the user.',
      method: 'Division by each unit in turn. Tested with node test.js.',
      result: 'Positive whole seconds are right. format(0) is the empty string.',
      impacts: [{ claim: FORMAT, change: 'Only zero is still wrong.' }],
      summary: summary('Parsing works for good input, and format() for all but zero.', 5),
    },
  },
  {
    files: { 'duration.js': library(FRACTIONAL, formatOf("text || '0s'")), 'test.js': tests(5) },
    report: `Subject: Format zero as 0s
Changed: format() returns 0s when no unit applies.
Evidence: node test.js and node examples.js format both exit 0.
Next: errors, with a sticky regular expression`,
    critic: {
      verdict: 'continue',
      reason: 'format(0) is now 0s, test.js covers it, and the format check passes.',
      did: 'Made format() handle zero',
      doing: 'Refuse bad input, naming the column',
      reply: handOff(
        'make parse() scan with a sticky regular expression, and throw an error that names the column, from 1, where it stops.',
        'an unknown unit, a missing unit and empty text each throw, and each has a test.',
        '`node examples.js errors` prints nothing and exits 0.',
      ),
    },
    record: {
      title: 'format() handles zero',
      what: "format() returns '0s' when no unit applies.",
      why: 'It was the last wrong example of formatting.',
      method: 'Tested with node test.js and node examples.js format.',
      result: 'format() inverts parse() for whole seconds. It drops milliseconds.',
      impacts: [{ claim: FORMAT, change: 'Both examples pass.' }],
      fold: {
        claims: [
          {
            new: 'format-drops-milliseconds',
            title: 'format() drops anything under a second',
            status: 'open',
            current: "format(1500) is '1s'. No criterion asks for more.",
            cites: ['r-0006'],
          },
        ],
        folded: ['r-0004', 'r-0005', 'r-0006'],
      },
      summary: summary(
        'Parsing and formatting work for good input. Bad input is still accepted, and the README is not written.',
        6,
      ),
    },
  },
  {
    files: { 'duration.js': library(SCANNED, formatOf("text || '0s'")), 'test.js': tests(6) },
    report: `Subject: Refuse a missing or unknown unit, naming its column
Changed: parse() scans with a sticky regular expression, and throws when an amount is not followed by a known unit.
Evidence: node test.js exits 0. node examples.js errors passes for 1x and 1h30.
Not done: empty text still parses as 0.
Next: refuse empty text`,
    critic: {
      verdict: 'continue',
      reason: 'Bad units now name their column. Text that the scan never reaches is still accepted.',
      did: 'Refused bad units',
      doing: 'Refuse empty and trailing text',
      reply: handOff('throw when the scan stops early.', "'' and '1h x' throw.", '`node examples.js errors` exits 0.'),
    },
    record: {
      title: 'Bad units are refused, with their column',
      what: 'parse() throws when an amount has no known unit.',
      why: 'A typo in a timeout was read as zero.',
      method: 'A sticky regular expression. Tested with node test.js.',
      result: '1x and 1h30 name their columns. Empty text still parses as 0.',
      impacts: [{ claim: ERRORS, change: 'Two of three examples pass.' }],
      summary: summary('Bad units are refused; empty text is not yet.', 8),
    },
  },
];

/** Plays the story to its end, and gives the run. `options` go to `night`. */
export async function playStory(scribe, options = {}) {
  const step = `${JSON.stringify(ITERATIONS)}[n - 1]`;
  const run = night({
    charter: CHARTER,
    files: {
      'duration.js': library('  return parseInt(text, 10) * UNITS[/[smhd]/.exec(text)?.[0]];'),
      'test.js': tests(1),
      'examples.js': EXAMPLES,
    },
    config: {
      scribe,
      checks: [{ name: 'tests', run: 'node test.js' }],
      metric: { run: 'node examples.js', goal: 'max' },
      protect: ['examples.js'],
    },
    script: {
      actor: `async ({ n, write, gate }) => {
        const { files, report } = ${step};
        if (n === 4) await gate('fourth');
        for (const [path, text] of Object.entries(files)) write(path, text);
        return report;
      }`,
      critic: `({ n }) => ({ ...${step}.critic, ${scribe === 'critic' ? `record: ${step}.record` : ''} })`,
      scribe: `({ n }) => ${step}.record`,
    },
    ...options,
  });
  await run.ouroboros('run', '--max-iterations', '6');
  await run.reached('fourth');
  await run.ouroboros('steer', 'Keep duration.js under 40 lines.');
  await run.when(({ steering }) => steering.length > 0);
  run.open('fourth');
  await run.stopped();
  return run;
}
