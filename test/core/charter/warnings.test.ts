import { expect, test } from 'vitest';
import { parseCharter } from '../../../core/charter/parse.ts';
import { charterWarnings } from '../../../core/charter/warnings.ts';

const advise = (body) => charterWarnings(parseCharter(`## Mission\nShip.\n## Done criteria\n${body}`, 'goal.md'));
const checked = '- [ ] The tests pass\n  - check: `npm test`\n';

test.each([
  ['Add a cache', 'is a task'],
  ['**D1. Fix the bug that is open**', 'is a task'],
  ['The code is cleaner', 'cannot be checked: "cleaner" has no measure'],
  ['Lint passes (check: `npm run lint`)', 'names a command that the loop will not run'],
])('%j is pointed out with its line', (text, warning) => {
  expect(advise(`${checked}- [ ] ${text}`)).toEqual([expect.stringContaining(`line 6: "${text}" ${warning}`)]);
});

test.each(['[ ] Build passes on Linux', '[ ] Parsing is 2x faster', '[ ] Errors name their line', '[x] Add a cache'])(
  '%j draws no warning',
  (text) => expect(advise(`${checked}- ${text}`)).toEqual([]),
);

test('a charter that nothing can prove done is pointed out once', () => {
  expect(advise('')).toEqual([expect.stringContaining('open-ended')]);
  expect(advise('- [x] It runs')).toEqual([expect.stringContaining('line 4: every criterion is ticked')]);
  expect(advise('- [ ] It runs\n- [ ] It stops')).toEqual([
    expect.stringContaining('line 4: no criterion has a check'),
  ]);
});
