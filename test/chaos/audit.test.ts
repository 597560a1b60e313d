import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { audit } from './audit.ts';
import { eventfulNight } from './cast.ts';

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
