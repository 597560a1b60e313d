import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchWithCharter } from '../../../activities/store/charter.ts';
import { land } from '../../../activities/workspace/land/land.ts';
import { parseCharter } from '../../../core/charter/parse.ts';
import { writeRun } from '../../support/journal.ts';
import { git, makeRepository, writeFiles } from '../../support/scratch.ts';
import { inChromium, overflows, PHONE, seriousFindings } from './chromium.ts';
import { hostedRun, scratchWithHome, serve } from './served.ts';

const numbered = (count, word) => Array.from({ length: count }, (_, at) => `${word} number ${at + 1}\n`).join('');
const LONG = 'word '.repeat(6000);
const KEY = `-----BEGIN PRIVATE KEY-----\n${'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n'.repeat(3)}-----END PRIVATE KEY-----\n`;

/** Iteration 1 is a change of every kind, 2 is small, and 3 is reverted. */
function reviewedRun() {
  const checkout = makeRepository(join(scratchWithHome(), 'project'));
  const commit = (files, message = 'Work') => {
    const from = git(checkout, 'rev-parse', 'HEAD');
    writeFiles(checkout, files);
    git(checkout, 'add', '-A');
    git(checkout, 'commit', '-qm', message);
    return { from, commit: git(checkout, 'rev-parse', 'HEAD') };
  };
  const before = {
    'old.txt': numbered(400, 'kept'),
    'sum.js': `${numbered(9, '//')}return a + b;\n`,
    'run.sh': 'true\n',
  };
  const base = commit({ ...before, 'min.js': `${LONG}before ${LONG}\n` }).commit;
  git(checkout, 'switch', '-qc', 'ouroboros/night');
  const work = (n) => {
    if (n > 1) return commit({ [`${n}.txt`]: 'small\n' });
    git(checkout, 'mv', 'old.txt', 'né "w".txt');
    chmodSync(join(checkout, 'run.sh'), 0o755);
    writeFileSync(join(checkout, 'logo.png'), Buffer.from([0, 1, 2]));
    return commit({
      'sum.js': `${numbered(9, '//')}return a - b;\n`,
      'min.js': `${LONG}after ${LONG}\n`,
      'long.txt': numbered(500, 'x'.repeat(1000)),
      'key.pem': `${KEY}last\n`,
      '.ouroboros/note.md': 'memory\n',
    });
  };
  const run = writeRun({ checkout, iterations: 3, base, commit: work });
  git(checkout, 'rm', '-q', '3.txt');
  commit({}, 'Revert\n\nOuroboros-Step: revert');
  launchWithCharter(run.launch, parseCharter('# Goal: Import\n## Mission\nImport.\n', 'goal.md'));
  return { ...run, checkout, commit };
}

test('the whole change is what land then lands, and looking at it writes nothing', async () => {
  const { launch, checkout, commit } = reviewedRun();
  git(checkout, 'switch', '-q', 'main');
  commit({ 'theirs.txt': 'theirs\n' });
  const { get } = await serve(hostedRun(launch));
  const objects = git(checkout, 'count-objects');
  const change = await get('change');
  expect(change).toMatchObject({ onto: 'main', kept: [1, 2], held: [], conflict: null });
  expect(git(checkout, 'count-objects')).toBe(objects);

  const { branch } = await land({ run: launch });
  const landed = git(checkout, 'diff', '--name-only', '-z', '-M', 'main', branch).split('\0').filter(Boolean);
  expect(change.files.map(({ path }) => path)).toEqual(landed);
  expect((await get('change')).files).toEqual(change.files);

  commit({ '2.txt': 'another\n' });
  expect(await get('change')).toMatchObject({
    kept: [1],
    conflict: expect.stringContaining('iteration 2 conflicts with main in 2.txt'),
  });
  git(checkout, 'reset', '-q', '--hard', branch);
  expect(await get('change')).toMatchObject({ kept: [], files: [], conflict: null });
});

inChromium('a diff', (open) => {
  test('has files, line numbers, marked words and renames, and all of a long one on demand', async () => {
    const { url } = await serve(hostedRun(reviewedRun().launch));
    const { page, sees, complaints } = await open(`${url}#iteration=1`, PHONE);
    const file = (name) => page.locator('.file', { has: page.locator('.path', { hasText: name }) });
    const words = async (locator) => (await locator.innerText()).replace(/\s+/g, ' ').trim();
    await sees('.files', '7 files');

    expect(await words(file('old.txt'))).toBe('old.txt → né "w".txt renamed');
    expect(await words(file('run.sh'))).toBe('run.sh file → executable');
    expect(await words(file('logo.png'))).toBe('logo.png added · binary');
    expect(await words(file('sum.js').locator('.added'))).toBe('10 + return a - b;');
    expect(await file('sum.js').locator('mark').allInnerTexts()).toEqual(['+', '-']);
    expect(await words(file('key.pem'))).not.toContain('MIIE');
    expect(await words(file('key.pem').locator('.added').last())).toBe('6 + last');

    expect(await file('min.js').locator('mark').allInnerTexts()).toEqual(['before', 'after']);
    await file('min.js').getByRole('button', { name: 'Show all 60k characters' }).last().click();
    expect(await file('min.js').locator('.added code').textContent()).toContain(`${LONG}after ${LONG}`);
    await file('long.txt').getByRole('button', { name: 'Show more' }).press('Enter');
    await file('long.txt').getByText('number 500').waitFor();
    expect(await page.evaluate(() => document.activeElement.closest('.file') !== null)).toBe(true);
    expect(await overflows(page)).toBe(false);

    await page.getByRole('link', { name: 'Review the whole change' }).click();
    await sees('#change', /adds to main.*It comes from #1, #2.*ouroboros land night.*8 files/s);
    await file('long.txt').locator('.opens').click();
    expect(await seriousFindings(page)).toEqual([]);
    await page.goBack();
    await sees('.opened', '7 files');
    expect(complaints).toEqual([]);
  });
});
