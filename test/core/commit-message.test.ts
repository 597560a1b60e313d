import { expect, test } from 'vitest';
import { conventionalSubject, reviewerMessage, usesConventionalCommits } from '../../core/land/commit-message.ts';

const messageOf = (...texts) =>
  reviewerMessage(
    texts.map((text) => ({ text, byLoop: true })),
    ['Update a.ts'],
  );

test.each([
  ['Add a\n\nChanged: Adds a.\nIt has a test.\nEvidence: it passes\nNext: add b', 'Adds a. It has a test.'],
  ['Add a\n\n**Changed:** As the critic asked, a is new. Next unit test is long.', 'Next unit test is long.'],
  [
    'Add a\n\nChanged: Closes gap-tests-pass. Each iteration of the loop is cached.',
    'Each iteration of the loop is cached.',
  ],
  ['Add a\n\nAdd a.\n\n- One\n- Two\n\n```\nlog\n```\nShall I go on?', '- One\n- Two'],
  ['Add a\n\nQuestion: which one\nNot done: b', ''],
])('the body of %j is for a reviewer', (text, body) => {
  expect(messageOf(text)).toEqual({ subject: 'Add a', body });
});

test('a change and its fix have one subject, and a subject about the loop gives way', () => {
  expect(messageOf('Add a\n\nChanged: Adds a.', 'Handle empty input')).toEqual({
    subject: 'Add a',
    body: 'Adds a.\n\nHandle empty input.',
  });
  expect(messageOf("Address the critic's remarks").subject).toBe('Update a.ts');
});

test('a body is wrapped at 72 columns, and loses no word', () => {
  const words = 'word '.repeat(60).trim();
  const lines = messageOf(`Add a\n\nChanged: ${words}`).body.split('\n');
  expect([lines.every((line) => line.length <= 72), lines.join(' ')]).toEqual([true, words]);
});

test.each([
  ['Add a parser', ['src/a.ts', 'a.md'], 'feat: add a parser'],
  ['Fix the parser', ['src/a.ts'], 'fix: the parser'],
  ['Cover CSV input', ['test/a.test.ts'], 'test: cover CSV input'],
  ['Revert "Add a page"', ['a.md'], 'revert: add a page'],
  ['perf(lexer): cache tokens', ['a.ts'], 'perf(lexer): cache tokens'],
])('%s becomes a conventional subject', (subject, files, conventional) => {
  expect(conventionalSubject(subject, files)).toBe(conventional);
});

test('a log is conventional when most of it is', () => {
  expect(usesConventionalCommits(['fix: a', 'feat(x)!: b', 'Start'])).toBe(true);
  expect(usesConventionalCommits(['fix: a', 'Start'])).toBe(false);
});
