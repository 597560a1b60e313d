import { expect, test } from 'vitest';
import { subjectOf } from '../../../core/loop/actor-report.ts';
import { rulesCritic } from '../../../core/loop/rules-critic.ts';

test.each([
  ['I looked around.\n\nSubject: Cache the tokens\nChanged: a lot', 'Cache the tokens'],
  ['- **Subject:** `Cache the tokens`.', 'Cache the tokens'],
  ['Added a cache for tokens.\n\nIt is faster.', 'Added a cache for tokens'],
  [`Subject: ${'long '.repeat(30)}`, `${'long '.repeat(14)}l…`],
  ['Subject: Clear \u001b[2Jthe screen', 'Clear the screen'],
  ['Done.', null],
  ['All work is done!', null],
  ['Should I use SQLite?', null],
  ['Here is what I did:\n- things', null],
  ['{"ok": true, "more": 1}', null],
  ['', null],
])('the report %j gives the subject %j', (report, subject) => expect(subjectOf(report)).toBe(subject));

test.each([
  ['Added a cache.', true, 'continue'],
  ['Subject: Add a cache\nNot done: the work on eviction is not finished\nQuestion: none', true, 'continue'],
  ['I looked at it.', false, 'stuck'],
  ['Added a cache.\nShould it be shared?', true, 'answer'],
  ['Subject: Add a cache\nQuestion: shared or not\nNext: eviction\n\n\nMore.', true, 'answer'],
  ['DONE', false, 'done_rejected'],
  ['All criteria are met.', true, 'done_rejected'],
])('the rules critic meets %j (changed: %s) with %s', (report, changed, verdict) => {
  const answer = rulesCritic(report, changed, [{ id: 'gap-fast', text: 'It is fast', met: false }]);
  expect(answer).toMatchObject({ verdict, met: [], reply: expect.stringContaining('It is fast') });
});
