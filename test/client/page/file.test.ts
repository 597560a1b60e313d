import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writePageFile } from '../../../client/page/file.ts';
import { UsageError } from '../../../core/errors.ts';
import { writeRun } from '../../support/journal.ts';
import { git, makeRepository, writeFiles } from '../../support/scratch.ts';
import { hostedRun, scratchWithHome } from './served.ts';

test('the file of 2,000 iterations has every row, the newest diffs, and says what it left out', async () => {
  const folder = scratchWithHome();
  const checkout = makeRepository(join(folder, 'project'));
  writeFiles(checkout, { 'README.md': 'A long line of a large change.\n'.repeat(1200) });
  git(checkout, 'commit', '-qam', 'Work');
  const { launch } = writeRun({ checkout, iterations: 2000, commit: () => ({ from: 'HEAD~', commit: 'HEAD' }) });
  await writePageFile(hostedRun(launch), join(folder, 'run.html'));

  const html = readFileSync(join(folder, 'run.html'), 'utf8');
  const { parts, archive } = JSON.parse(/type="application\/json">(.*?)<\/script>/.exec(html)[1]);
  const kept = Object.keys(archive.diffs).length;
  expect(html.length).toBeLessThan(6_000_000);
  expect(html).not.toContain(folder);
  expect(parts.history.rows).toHaveLength(2000);
  expect(archive.diffs[2000].files[0].hunks[0].lines).toContain('+A long line of a large change.');
  expect(archive.diffs[2000 - kept]).toBeUndefined();
  expect(archive.note).toContain(`the newest ${kept} of 2000 diffs`);
});

test('a file in a folder that does not exist is bad usage', async () => {
  const checkout = scratchWithHome();
  const run = hostedRun(writeRun({ checkout, iterations: 0 }).launch);
  await expect(writePageFile(run, join(checkout, 'nowhere/run.html'))).rejects.toThrow(UsageError);
});
