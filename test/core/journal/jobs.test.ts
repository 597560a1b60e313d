import { expect, test } from 'vitest';
import { isForJob } from '../../../core/journal/facts/jobs.ts';

const job = (n, end = null, more = {}) => ({ n, command: 'make', wait: false, end, ...more });
const exited = (exitCode) => ({ ending: 'exited', exitCode });
const ended = (ending) => ({ ending, exitCode: null });

test.each([
  ['starts a job', [job(2)], true],
  ['starts one that has succeeded already', [job(2, exited(0))], true],
  ['starts one that has failed already', [job(2, exited(1))], false],
  ['mends a failed start in the same turn', [job(2, exited(127)), job(2)], true],
  ['waits for an earlier one', [job(1, null, { wait: true })], true],
  ['only has an earlier one running beside it', [job(1)], false],
  ['gets the result of one that was waited for', [job(1, exited(0), { wait: true })], false],
  ['tries a failed command again', [job(1, exited(1)), job(2, null, { wait: true })], false],
  ['tries a command again that timed out', [job(1, ended('timeout')), job(2)], false],
  ['tries another command after a failure', [job(1, exited(1)), job(2, null, { command: 'make -k' })], true],
  ['starts a lost job again', [job(1, ended('lost')), job(2)], true],
  ['starts a stopped job again', [job(1, ended('stopped')), job(2)], true],
])('is an iteration excused from changing something if it %s?', (_, jobs, isExcused) => {
  expect(isForJob({ jobs }, 2)).toBe(isExcused);
});
