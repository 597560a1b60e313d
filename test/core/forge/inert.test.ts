import { expect, test } from 'vitest';
import { closingNothing, inert } from '../../../core/forge/inert.ts';

test.each([
  ['Fixes #12', 'Fixes no. 12'],
  ['CLOSES: team/app#3, #4 and GH-5', 'CLOSES: no. 3 of team/app, no. 4 and no. 5'],
  ['resolved\nhttps://github.com/team/app/issues/7.', 'resolved\nno. 7 of team/app.'],
  ['Implements issue https://example.com/a/b/-/issues/7', 'Implements issue no. 7 of a/b'],
  ['Ask @someone and `@team/all`', 'Ask (at)someone and `(at)team/all`'],
  ['Tidy up [skip ci] [CI SKIP] [no ci]', 'Tidy up (skip ci) (CI SKIP) (no ci)'],
  ['skip-checks: true\nCo-authored-by: A <a@example.com>', 'skip-checks true\nCo-authored-by A <a@example.com>'],
])('%j is made inert, once and for all', (said, written) => {
  expect(inert(said)).toBe(written);
  expect(inert(written)).toBe(written);
});

test.each(['See #12, as in prefix #3', 'Write to a@example.com', 'Use left-pad@1.3', 'Fix the #define', '@@ -1 +1 @@'])(
  '%j is left alone',
  (said) => expect(inert(said)).toBe(said),
);

test('a code span does not hide a closing keyword', () => {
  expect(closingNothing('`Fixes #1` and fixes `#2`, by `@a`')).toBe('`Fixes no. 1` and fixes `no. 2`, by `@a`');
});
