import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseCharter } from '../../../core/charter/parse.ts';
import { UsageError } from '../../../core/errors.ts';

const clean = readFileSync(new URL('../../fixtures/settings/goal.md', import.meta.url), 'utf8');
const parse = (text) => parseCharter(text, 'goal.md');
const withCriteria = (body) => `## Mission\nShip.\n## Done criteria\n${body}`;
const texts = (body) => parse(withCriteria(body)).criteria.map(({ text }) => text);

function meaning(written) {
  const { text: _text, criteria, ...rest } = parse(written);
  return { ...rest, criteria: criteria.map(({ line: _line, ...criterion }) => criterion) };
}

test('a charter gives its parts, and keeps its text', () => {
  expect(parse(`\ufeff${clean.replaceAll('\n', '\r\n')}`)).toEqual({
    text: clean,
    title: 'A faster parser',
    mission: "Make the parser fast enough for the café's nightly import.",
    criteria: [
      {
        id: 'gap-tests-pass',
        text: 'The tests pass',
        ticked: false,
        check: { run: 'npm test', timeout: 1_200_000 },
        line: 9,
      },
      {
        id: 'gap-10-mb-file-parses-under',
        text: 'A 10 MB file parses in under 1 s',
        ticked: true,
        check: null,
        line: 12,
      },
      {
        id: 'gap-errors-name-their-place-which',
        text: 'Errors name their place, which is the file and: - the line - the column',
        ticked: false,
        check: null,
        line: 13,
      },
    ],
    ladder: '- **short-term:** profile the lexer.',
    exhaustion: 'maintain',
  });
});

test('the example of docs/charter.md is read as the page says', () => {
  const page = readFileSync(new URL('../../../docs/charter.md', import.meta.url), 'utf8');
  const { criteria } = parse(/```markdown\n(.*?)```/s.exec(page)[1]);
  expect(criteria.map(({ check }) => check?.run)).toEqual(['npm test', 'node bench.js --under 1', undefined]);
  expect(page).toContain(`\`${criteria[1].id}\``);
});

test.each([
  ['- [x] Parses\n  - [x] Numbers\n  - [ ] Strings', false],
  ['- [x] Parses\n  - Values\n    1. [ ] Strings', false],
  ['- [x] Parses\n  - [x] Numbers', true],
  ['- [x] Parses\n  ```\n  - [ ] An example\n  ```', true],
])('a ticked box is open over an open one: %j', (body, ticked) => {
  expect(parse(withCriteria(body)).criteria).toMatchObject([{ ticked }]);
});

test('boxes under a plain bullet count beside those at the top', () => {
  expect(texts('- [ ] One\n- Later\n  - [ ] Two\n- A remark')).toEqual(['One', 'Two']);
});

describe('as people save it', () => {
  const boxes = (bullet) => clean.replace(/^- \[/gm, `${bullet}[`);
  test.each(
    Object.entries({
      'capital headings': clean.replace(/^## .*/gm, (heading) => heading.toUpperCase()),
      'headings of level 1': clean.replaceAll('## ', '# '),
      'headings of level 4, closed': clean.replace(/^## (.*)/gm, '#### $1 ####'),
      'no space after the hashes': clean.replaceAll('## ', '##'),
      'decorated headings': clean.replace(/^## (.*)/gm, '## 2. 🎯 **$1:**'),
      'underlined headings': clean.replace(/^## (.*)/gm, '$1\n-----'),
      'bold lines for headings': clean.replace(/^## (.*)/gm, '**$1**'),
      'labels for headings': clean.replace(/^## (.*)/gm, '$1:'),
      'text beside its heading': clean.replace('Mission\n\n', 'Mission: ').replace('policy\n\n', 'policy: '),
      'a remark in a heading': clean.replace('Done criteria', 'Done Criteria (this run)'),
      'star boxes': boxes('* '),
      'plus boxes': boxes('+ '),
      'numbered boxes': boxes('1. '),
      'boxes with no bullet': boxes(''),
      'boxes with no space': boxes('-').replaceAll('[ ]', '[]').replace('[x]', '[X]'),
      'the boxes of a word processor': clean.replaceAll('- [ ]', '☐').replace('- [x]', '☑'),
      'other nested bullets': clean.replace('- the line', '1. the line').replace('- the column', '* [x] the column'),
      tabs: clean.replace(/^ {2}/gm, '\t'),
      'an indented list': clean.replace(/^(- \[| {2})/gm, '    $1'),
      'a loose list': clean.replace(/\n( *- )/g, '\n\n$1'),
      'other wrapping': clean.replace('is\n  the', 'is the').replace('The tests', 'The\ntests'),
      'a check that is not indented': clean.replace(/ {2}- (check|timeout)/g, '- $1'),
      'a bold check': clean.replace('check:', '**Check:**'),
      'a check with no bullet': clean.replace(/- (check|timeout)/g, '$1'),
      'a check with no backticks': clean.replace('`npm test`', 'npm test'),
      'a check with a remark': clean.replace('`npm test`', '`npm test` (the whole suite)'),
      'a wrapped check': clean.replace('`npm test`', '`npm\n    test`'),
      'a fenced check': clean.replace(' `npm test`', '\n\n    ```sh\n    npm test\n    ```'),
      'no-break spaces': clean.replaceAll(' ', '\u00a0'),
      'colour codes': clean.replace('The tests', '\u001b[32mThe tests\u001b[0m'),
      comments: clean
        .replace('pass\n', 'pass <!-- for now -->\n<!--\n- [ ] Old\n## Mission\n-->\n')
        .replace('maintain', '<!-- creative --> maintain'),
      'headings in a fence': clean.replace('- No new', '~~~\n## Done criteria\n- [ ] Not one\n~~~\n- No new'),
      'front matter': `---\ntitle: Notes\n# Mission\n---\n${clean}`,
      'a title on top': `# Mission Control\n\nSome words.\n\n${clean}`,
      'the code fence of a chat': `\`\`\`markdown\n${clean}\`\`\`\n`,
      'extra sections with boxes': clean.replace('## Horizon', '## Notes\n\n- [ ] Call Ann\n\n## Horizon'),
      'groups of criteria': clean
        .replace('- [x]', '### Speed\n- [x]')
        .replace('- [ ] Errors', '\n**Errors**\n- [ ] Errors'),
      'prose and bullets beside boxes': clean
        .replace('criteria\n', 'criteria\nIn order.\n- a remark\n')
        .replace('column\n', 'column\n\nThat is all.\n'),
    }),
  )('%s', (_, text) => expect(meaning(text)).toEqual(meaning(clean)));
});

describe('criteria', () => {
  test('with no boxes, top-level bullets are the criteria', () => {
    expect(texts('* One\n  * nested\n2) [Two](http://two)\n• Three')).toEqual([
      'One - nested',
      '[Two](http://two)',
      'Three',
    ]);
  });

  test('bullets that only group boxes are no criteria', () => {
    expect(texts('- Parser\n  - [ ] One\n  - [ ] Two\n- Docs\n  - [ ] Three')).toEqual(['One', 'Two', 'Three']);
  });

  test('a second section adds its criteria', () => {
    expect(texts('- [ ] One\n## Notes\n## Done criteria: later\n- [ ] Two')).toEqual(['One', 'Two']);
  });

  test('what only looks like a comment or a check is text', () => {
    const written = ['Reads `<!-- x -->`', 'Reads <!-- too', 'check: `x` works', 'Waits - timeout: 5s by default'];
    const body = written.map((text) => `- [ ] ${text.replace(' - ', '\n  - ')}\n`).join('');
    expect(texts(`${body}<!-- y -->`)).toEqual(written);
  });

  test('wrapping and Unicode forms do not change text in any script', () => {
    expect(texts('- [ ] 所有测试\n  都通过\n- [ ] Тесты\n  проходят\n- [ ] cafe\u0301')).toEqual([
      '所有测试都通过',
      'Тесты проходят',
      'café',
    ]);
  });

  test.each(['## Mission\nShip.', withCriteria(''), withCriteria('None: keep going.'), withCriteria('- none')])(
    'an open-ended charter has none: %j',
    (text) => expect(parse(text)).toMatchObject({ title: 'Ship.', criteria: [], ladder: '', exhaustion: 'creative' }),
  );
});

test.each([
  ['`report_done`. Never creative.', 'report_done'],
  ['Report done, please.', 'report_done'],
  ['report\\_done', 'report_done'],
  ['Keep it maintainable and be **Creative**.', 'creative'],
  ['Look for more work in the issues.', 'creative'],
])('the exhaustion policy %j is %s', (body, policy) => {
  expect(parse(`## Mission\nShip.\n## Exhaustion\n${body}`).exhaustion).toBe(policy);
});

test.each([
  [' \n', 'goal.md:1: the charter is empty'],
  ['# Goal: x\nJust do it.', 'goal.md:1: the charter has no mission'],
  ['\n## Mission\n<!-- later -->\n## Done criteria', 'goal.md:2: the mission is empty'],
  ['## Mision\nShip.', 'goal.md:1: unknown heading "Mision". Did you mean "Mission"?'],
  ['## Mission\n\n(one paragraph. what and why. priorities in order.)', 'goal.md:3: the mission is still the template'],
  [withCriteria('- [ ] ...'), 'goal.md:4: this criterion is still the template'],
  [
    '## Mission\nShip.\n## Done critera\n- One',
    'goal.md:3: unknown heading "Done critera". Did you mean "Done criteria"?',
  ],
  ['## Mission\nShip.\n## Definition of Done\n- One', 'Did you mean "Done criteria"?'],
  ['## Mission\nShip.\n## Acceptance criteria\n- One', 'Did you mean "Done criteria"?'],
  ['## Mission\nShip.\n## Fertig\n- [ ] One', 'goal.md:4: the charter has checkboxes but no "Done criteria" section'],
  [withCriteria('The tests pass.'), 'goal.md:4: "Done criteria" has text but no list'],
  ['Mission: Ship.\nDone criteria: the tests pass', 'goal.md:2: "Done criteria" has text but no list'],
  [withCriteria('- [ ] A\n  - Check: that the page loads'), 'goal.md:5: it is unclear'],
  [withCriteria('- check: `a`'), 'goal.md:4: this line belongs to no criterion'],
  [withCriteria('- [ ]\n  - check: `a`'), 'goal.md:4: this criterion has a check but no text'],
  [withCriteria('- [ ] A\n  - check:\n  - timeout: 5m'), 'goal.md:5: this check has no command'],
  [withCriteria('- [ ] A\n  - check: `a`\n  - check: `b`'), 'goal.md:6: a criterion has one check'],
  [withCriteria('- [ ] A\n  - check: `a` and `b`'), 'goal.md:5: it is unclear what this check should run'],
  [withCriteria('- [ ] Passes the spell\n  check: no typos'), 'goal.md:5: it is unclear'],
  [withCriteria('- [ ] A\n  - check: `a` (timeout 5m)'), 'goal.md:5: a timeout needs a line of its own'],
  [withCriteria('- [ ] A\n  - check: `a`\n  - timeout: long'), 'goal.md:6: timeout: expected a duration'],
  [withCriteria('```\n- [ ] A'), 'goal.md:4: this code fence is never closed'],
  [withCriteria('<!-- a\n- [ ] A\n<!-- b -->'), 'goal.md:4: this comment is never closed'],
  [withCriteria('<<<<<<< HEAD\n- [ ] A'), 'goal.md:4: a merge conflict'],
  ['## Mission\nShip.\n## Exhaustion policy\nmaintian', 'goal.md:4: unknown exhaustion policy "maintian"'],
])('%j is refused', (text, message) => {
  expect(() => parse(text)).toThrow(UsageError);
  expect(() => parse(text)).toThrow(message);
});

test('a charter too large for a signal is refused', () => {
  expect(() => parse(`## Mission\n${'é'.repeat(140_000)}`)).toThrow('over 256 KB');
});
