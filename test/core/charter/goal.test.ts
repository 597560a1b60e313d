import { expect, test } from 'vitest';
import { charterForGoal, goalWarnings } from '../../../core/charter/goal.ts';
import { parseCharter } from '../../../core/charter/parse.ts';

const goal = (text, source = {}) => ({ text, source: { file: null, folder: '', ...source } });
const charterOf = (...args) => parseCharter(charterForGoal(goal(...args)), 'goal.md');
const texts = (...args) => charterOf(...args).criteria.map(({ text }) => text);

const PLAN = `# The import

Keep it small.

## Parser

- [x] Read the header
- [ ] Read the rows,
  quoted or not
  - check: \`npm test -- rows\`
  - timeout: 20m
- [x] Report errors
  - [ ] With their line
    - check:
      \`\`\`sh
      make
      ./lines.sh
      \`\`\`
- [ ] Be fast
  - [ ] On wide files
  - check: \`make bench\`

## Later

- Printing
  - [ ] Print a table

## Notes

- timeout: 30s

\`\`\`
- [ ] Only an example
\`\`\`
<!-- - [ ] Dropped -->
`;

test('each open box of a plan is a criterion with its own check, and the whole plan is the mission', () => {
  expect(charterOf(PLAN, { file: 'PLAN.md' })).toMatchObject({
    title: 'The import',
    mission: PLAN.trim(),
    criteria: [
      { text: 'Read the rows, quoted or not', check: { run: 'npm test -- rows', timeout: 1_200_000 } },
      { text: 'With their line', check: { run: 'make\n./lines.sh', timeout: null } },
      { text: 'Be fast', check: { run: 'make bench' } },
      { text: 'On wide files', check: null },
      { text: 'Print a table', check: null },
    ],
  });
});

test.each([
  ['- [ ] One', ['One']],
  ['- [ ] One\n- check: `true`\n- [ ] Two', ['One', 'Two']],
  ['Do these:\r\n1. [ ] One\r\n2. [ ] Two', ['One', 'Two']],
  ['[] should parse as a list', ['[] should parse as a list']],
  ['Fix this:\n```\nunclosed', ['Fix this: ``` unclosed']],
])('the goal %j', (text, criteria) => expect(texts(text)).toEqual(criteria));

test("a fault in a plan names the plan's line", () => {
  expect(() => charterOf('# Plan\n\n- [ ] One\n  - check: it looks right', { file: 'PLAN.md' })).toThrow(
    'PLAN.md:4: it is unclear',
  );
});

test('a document with no open box is one short criterion, which changes with the document', () => {
  const [before] = texts('# Plan\n\nBe fast.', { file: 'PLAN.md' });
  expect(before).toMatch(/^Everything that PLAN.md asks for is done/);
  expect(texts('# Plan\n\nBe small.', { file: 'PLAN.md' })).not.toEqual([before]);
  expect(goalWarnings(goal('- [x] One\n- [x] Two'))).toEqual([expect.stringContaining('Every box')]);
  expect(goalWarnings(goal(PLAN))).toEqual([]);
});

test.each(['### [ ] Two', '> - [ ] Two', '- **[ ] Two**', '| [ ] | Two |'])(
  'the box of %j is said to be unread',
  (line) => {
    for (const first of ['- [ ] One', 'Prose.'])
      expect(goalWarnings(goal(`${first}\n\n${line}`, { file: 'PLAN.md' }))).toEqual([
        expect.stringMatching(/^PLAN.md:3: a checkbox/),
      ]);
  },
);

test('only a goal that was typed below the root names its folder', () => {
  expect(charterOf('Tidy this', { folder: 'services/api' }).text).toContain('typed in the folder `services/api`');
  expect(charterOf('Tidy this').text).toBe(charterForGoal({ text: 'Tidy this' }));
});
