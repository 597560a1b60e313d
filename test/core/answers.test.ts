import { expect, test } from 'vitest';
import { criticAnswerSchema, scribeAnswerSchema } from '../../core/answers.ts';
import { parseAnswer } from '../../core/parse-answer.ts';

const critic = (reply) => parseAnswer(reply, criticAnswerSchema, 'verdict');

test.each([
  '{"verdict":"reject"}',
  'Here it is:\n```json\n{ "verdict": "reject", "reply": "Mind the } and the \\" in `a { b`" }\n```\nThanks.',
  'The form is {"verdict": ...}. At first {"verdict":"continue"}, but now {"verdict":"reject","met":null} and {"other":1}',
  '{"verdict":" Reject "}',
  'function () { "use strict"; \n {"verdict":"reject"}',
  '{"verdict":"reject","reason":"a line\nthat breaks",\n"met":"gap-one",}',
])('the verdict is found in %j', (reply) => expect(critic(reply).answer.verdict).toBe('reject'));

test('a bad answer is told what is wrong with it', () => {
  expect(critic('Looks fine to me.').problems).toEqual(['It holds no valid JSON object with the key "verdict".']);
  expect(critic('{"verdict":"approve"}').problems[0]).toMatch(/^verdict: .*"continue"/);
  expect(parseAnswer('{"title":" "}', scribeAnswerSchema, 'title').problems).toEqual(['title: a title is required']);
});

test('an answer that runs long is cut, not refused', () => {
  expect(critic(JSON.stringify({ verdict: 'continue', reply: 'x'.repeat(50_000) })).answer.reply).toHaveLength(6000);
});

test('an answer is found after any amount of broken JSON', () => {
  expect(critic(`${'{"a": oops} '.repeat(5000)}{"verdict":"stuck"}`).answer.verdict).toBe('stuck');
});

test('a list of lines is taken as text, and "none" is no question', () => {
  const reply = { verdict: 'continue', reply: ['One.', 'Two.'], question: 'None.', fix_first: 'N/A' };
  expect(critic(JSON.stringify(reply)).answer).toMatchObject({ reply: 'One.\nTwo.', question: '', fix_first: '' });
  expect(critic('{"verdict":"answer","question":"None of them, or all?"}').answer.question).toBe(
    'None of them, or all?',
  );
});
