import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { journalPath } from '../../activities/store/journal.ts';
import { writeFiles } from '../support/scratch.ts';
import { audit, journalOf } from './audit.ts';
import { eventfulNight, loseNetwork } from './cast.ts';

test('the audit passes a quiet night, and names each kind of damage that is then done to it', async () => {
  // Iteration 1 waits out a limit on both agents, and iteration 2 is rejected.
  const run = eventfulNight({ offset: 1 });
  const { iterations } = await run.run('--max-iterations', '2');
  expect(iterations).toMatchObject([{ outcome: 'kept' }, { outcome: 'reverted' }]);
  expect(await audit(run)).toEqual([]);

  const trailers = (n, step) => `Ouroboros-Iteration: ${n}\nOuroboros-Step: ${step}`;
  run.git('commit', '-q', '--allow-empty', '-m', 'Again', '-m', trailers(1, 'work'));
  run.git('mv', 'work-1.txt', 'work-2.txt');
  run.git('commit', '-q', '-m', 'Not a person', '-m', trailers(2, 'person'));
  writeFiles(run.root, { '.ouroboros/graph/records/r-0009.md': run.records()[1] });
  const trace = join(run.folder, 'trace');
  const done = readFileSync(trace, 'utf8').match(/^.* critic 1 done\n/m)[0];
  appendFileSync(trace, done);
  const blob = run.git('rev-parse', 'main:README.md');
  const object = join(run.root, '.git/objects', blob.slice(0, 2), blob.slice(2));
  rmSync(object);
  writeFileSync(object, 'Spoilt.');
  const stray = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120_000)', run.folder]);
  onTestFinished(() => void stray.kill());

  expect(await audit(run)).toEqual(
    [
      'Iteration 1 has 2 records',
      'An empty commit: Again',
      'A duplicate commit: Again',
      'Credited to a person, in iteration 2',
      'The work of iteration 1 is lost',
      'work-2.txt should not be in the tree',
      'The checkout is not clean',
      'Two agents at once',
      'The critic of iteration 1 had finished, and ran again',
      'A stray process',
      'mem check failed',
      'git fsck failed',
    ].map((problem) => expect.stringContaining(problem)),
  );
});

test('the audit fails a minute of standing still unless the user was told, and excuses only what a fault explains', async () => {
  const run = eventfulNight({ offset: 8 });
  // Three probes in a row fail, which puts the network under "Needs you".
  loseNetwork(run, 600_000);
  await run.ouroboros('run', '--max-iterations', '1');
  await run.when(({ blocks }) => blocks.some(({ count }) => count >= 3));
  rmSync(join(run.folder, 'offline'));
  await run.stopped();
  expect(await audit(run)).toEqual([]);

  const lines = journalOf(run);
  const file = run.home.inside(() => journalPath(run.launch().runId));
  function auditWith(changed, strikes) {
    writeFileSync(file, changed.map((line) => `${JSON.stringify(line)}\n`).join(''));
    return audit(run, strikes);
  }
  function pausedAfter(isLine) {
    const paused = lines.findIndex(isLine);
    expect(paused).toBeGreaterThan(0);
    return lines.map((line, index) => (index > paused ? { ...line, at: line.at + 60_000 } : line));
  }
  const blocked = (times) => (line) => line.blocks?.some(({ count }) => count === times);
  const stoodStill = [expect.stringMatching(/stood still for \d+ s with nothing under "Needs you"/)];
  expect(await auditWith(pausedAfter(({ type }) => type === 'ruled'))).toEqual(stoodStill);
  expect(await auditWith(pausedAfter(blocked(1)))).toEqual(stoodStill);
  expect(await auditWith(pausedAfter(blocked(3)))).toEqual([]);

  const { at } = lines.find(({ type }) => type === 'work');
  const fault = { v: 1, at, type: 'fault', step: 'commit', message: 'git update-ref failed' };
  const gc = { pruned: run.root, from: at - 2, to: at - 1 };
  const failed = ['The step commit failed: git update-ref failed'];
  const after = (...faults) => lines.toSpliced(-1, 0, ...faults);
  expect(await auditWith(after(fault), [gc])).toEqual([]);
  expect(await auditWith(after(fault, fault), [gc])).toEqual(failed);
  expect(await auditWith(after(fault), [{ ...gc, pruned: 'another repository' }])).toEqual(failed);
  expect(await auditWith(after({ ...fault, at: lines.at(-1).at + 1 }), [gc])).toEqual(failed);

  writeFileSync(join(run.root, 'work-1.txt'), '');
  run.git('commit', '-qam', 'Emptied');
  const cutBefore = (type) => [
    { powerCut: true, to: lines.findLast((line) => line.type === type && line.at <= at).at - 1 },
  ];
  expect(await auditWith(lines, cutBefore('turn_ended'))).toEqual([]);
  expect(await auditWith(lines, cutBefore('work'))).toEqual(['The work of iteration 1 is lost.']);
});
