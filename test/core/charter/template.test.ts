import fc from 'fast-check';
import { expect, test } from 'vitest';
import { charterForGoal } from '../../../core/charter/goal.ts';
import { parseCharter } from '../../../core/charter/parse.ts';
import { CHARTER_TEMPLATE, renderCharter } from '../../../core/charter/template.ts';

const parse = (text) => parseCharter(text, 'goal.md');
const pieces = [
  '\n',
  '\n\n',
  ' ',
  '  ',
  '\t',
  '# ',
  '## Done criteria',
  'Done criteria:',
  '**Mission**',
  '- ',
  '- [ ] ',
  '[x]',
  '`',
  '```',
  '~~~',
  '---',
  '===',
  '<!--',
  '-->',
  '\\',
  'check: `true`',
  'timeout: 5m',
  '## Exhaustion policy',
  'creative',
  '<<<<<<< ',
  'none',
  '\u2028',
  'fix it',
  '测试',
];
const awkwardText = fc
  .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 12 })
  .map((parts) => parts.join(''))
  .filter((text) => text.trim() !== '');
const squeeze = (text) => text.replace(/\s+/g, ' ').trim();

test('the template is refused until each blank is filled in', () => {
  let text = CHARTER_TEMPLATE.replace(/<fill in.*?>/, 'Speed');
  for (const [part, answer] of [
    ['the mission', 'Be fast.'],
    ['this criterion', 'It is fast'],
    ['this check', 'make bench'],
  ]) {
    expect(() => parse(text)).toThrow(`${part} is still the template`);
    text = text.replace(/<fill in.*?>/, answer);
  }
  expect(parse(text)).toMatchObject({
    title: 'Speed',
    mission: 'Be fast.',
    criteria: [{ text: 'It is fast', check: { run: 'make bench', timeout: null } }],
    exhaustion: 'creative',
  });
});

test('any goal that 0.1.0 launched is the mission and exactly one criterion, with no check', () => {
  fc.assert(
    fc.property(awkwardText, (goal) => {
      const charter = parse(charterForGoal({ text: goal }));
      expect(charter).toMatchObject({
        criteria: [{ text: squeeze(goal), ticked: false, check: null }],
        exhaustion: 'report_done',
      });
      expect(squeeze(charter.mission)).toBe(squeeze(goal));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(['', ' \n', '...'])('%j is no goal', (goal) =>
  expect(() => charterForGoal({ text: goal })).toThrow('says nothing yet'),
);

test('the answers of an interview come back as they were given', () => {
  fc.assert(
    fc.property(awkwardText, awkwardText, (text, check) => {
      const criteria = [
        { text, check },
        { text: 'Last', check: null },
      ];
      const prose = { mission: text, ladder: text, constraints: text, questionPolicy: text, qualityBar: text };
      const charter = parse(renderCharter({ name: text, criteria, exhaustion: 'maintain', ...prose }));
      expect(charter).toMatchObject({
        criteria: [{ text: squeeze(text), check: { run: check.trim() } }, criteria[1]],
        exhaustion: 'maintain',
      });
      expect(squeeze(charter.ladder)).toBe(squeeze(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});
