import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { launchWithCharter } from '../../../activities/store/charter.ts';
import { viewOf } from '../../../activities/store/journal.ts';
import { parseCharter } from '../../../core/charter/parse.ts';
import { noPullRequest } from '../../../core/forge/state.ts';
import { writeRun } from '../../support/journal.ts';
import { git, makeRepository, writeFiles } from '../../support/scratch.ts';
import { CHART, writeNight } from './night.ts';
import { hostedRun, scratchWithHome, serve } from './served.ts';

const CHART_URL = `data:image/svg+xml;base64,${btoa(CHART)}`;

test('the memory and the figures come from the branch once the checkout has left it', async () => {
  const folder = scratchWithHome();
  const { launch, checkout, rescribe } = writeNight(folder, { iterations: 2 });
  rescribe('Done.', [{ path: 'docs/chart.svg', caption: 'Import time' }]);
  const temporary = join(folder, 'tmp');
  mkdirSync(temporary);
  vi.stubEnv('TMPDIR', temporary);
  const { get, parts, close } = await serve(hostedRun(launch));
  const before = await parts();
  expect(before.memory.records.map(({ id }) => id)).toEqual(['r-0001', 'r-0002', 'r-0003']);

  git(checkout, 'switch', '-q', 'main');
  writeFiles(checkout, { 'docs/chart.svg': '<svg >of another branch</svg>' });
  expect(existsSync(join(checkout, '.ouroboros'))).toBe(false);
  expect(await parts()).toMatchObject({ memory: before.memory, figures: [{ url: CHART_URL }] });
  expect((await get('records/r-0003')).text).toMatch(/^\s*## What\s+Unit 2 of the night/);
  expect(JSON.stringify(await get('diffs/2'))).toContain('+// Handled line breaks inside quoted fields (2)');
  expect(git(checkout, 'status', '--porcelain')).toBe('?? docs/');

  await close();
  expect(readdirSync(temporary)).toEqual([]);
});

test('a run outlives its worktree and its branch, and says so when its repository has gone', async () => {
  const folder = scratchWithHome();
  const { launch, checkout, append } = writeNight(folder, { iterations: 1 });
  git(checkout, 'switch', '-q', 'main');
  append({ type: 'moved', checkout: join(folder, 'removed-worktree'), branch: launch.branch });
  const { get, parts } = await serve(hostedRun(launch));
  expect((await parts()).memory.records).toHaveLength(2);
  expect((await get('diffs/1')).files.map(({ path }) => path)).toContain('src/tokenizer.ts');

  git(checkout, 'update-ref', 'refs/ouroboros/night/head', 'ouroboros/night');
  git(checkout, 'branch', '-D', 'ouroboros/night');
  expect((await parts()).memory.records).toHaveLength(2);

  rmSync(checkout, { recursive: true });
  const gone = { missing: "The run's branch, ouroboros/night, no longer exists." };
  expect(await parts()).toMatchObject({ memory: gone, history: { rows: [{ n: 1, outcome: 'kept' }] } });
  expect(await get('records/r-0002')).toEqual(gone);
  expect((await get('diffs/1')).missing).toMatch(/no longer in the repository/);
});

test('the whole change points to its open pull request, in place of a new landing', async () => {
  const { launch, checkout, append } = writeNight(scratchWithHome(), { iterations: 1 });
  git(checkout, 'branch', '-f', 'main', viewOf(launch).base);
  launchWithCharter(launch, parseCharter('# Goal: Import\n## Mission\nImport.\n', 'goal.md'));
  const { get } = await serve(hostedRun(launch));
  expect(await get('change')).toMatchObject({ advice: '', command: 'ouroboros land night' });

  append({ type: 'pull_request', pullRequest: { ...noPullRequest(), state: 'open', url: 'https://example.com/7' } });
  const advice = expect.stringContaining('Review and merge it at https://example.com/7.');
  expect(await get('change')).toMatchObject({ advice, command: 'ouroboros land night --pr' });
});

test.each(['working tree', 'branch'])(
  'a figure from the %s is only ever an image inside the repository',
  async (from) => {
    const folder = scratchWithHome();
    const { launch, checkout, rescribe } = writeNight(folder, { iterations: 1 });
    writeFiles(folder, { 'private/outside.svg': CHART });
    writeFiles(checkout, { 'notes.png': 'TOKEN=1', 'huge.svg': CHART.padEnd(3e6), '.git/inner.svg': CHART });
    symlinkSync(join(folder, 'private/outside.svg'), join(checkout, 'link.svg'));
    symlinkSync(join(folder, 'private'), join(checkout, 'linked'));
    git(checkout, 'add', '-A');
    git(checkout, 'commit', '-qm', 'Figures');
    if (from === 'branch') git(checkout, 'switch', '-q', 'main');

    const linked = from === 'branch' ? /no such file/ : /outside/;
    const refusals = {
      '../private/outside.svg': /outside/,
      [join(folder, 'private/outside.svg')]: /outside/,
      '.git/inner.svg': /outside/,
      'link.svg': linked,
      'linked/outside.svg': linked,
      'README.md': /not a PNG/,
      'notes.png': /not a PNG/,
      'huge.svg': /too large/,
      'docs/*.svg': /no such file/,
    };
    const paths = ['./docs/chart.svg', join(checkout, 'docs/chart.svg'), ...Object.keys(refusals)];
    rescribe(
      'Done.',
      paths.map((path) => ({ path, caption: '' })),
    );
    const { figures } = await (await serve(hostedRun(launch))).parts();
    expect(figures).toEqual([
      ...Array(2).fill({ path: 'docs/chart.svg', caption: '', url: CHART_URL }),
      ...Object.entries(refusals).map(([path, why]) => ({ path, caption: '', missing: expect.stringMatching(why) })),
    ]);
  },
);

test('a record that is a link to some other file is not shown', async () => {
  const folder = scratchWithHome();
  const { launch, checkout } = writeNight(folder, { iterations: 1 });
  writeFiles(folder, { private: 'TOKEN=1' });
  symlinkSync(join(folder, 'private'), join(checkout, '.ouroboros/graph/records/r-0009.md'));
  const { get } = await serve(hostedRun(launch));
  expect(await get('records/r-0009')).toEqual({ missing: expect.stringContaining('damaged') });
});

test('a diff names the invisible characters that a change brought in', async () => {
  const checkout = makeRepository(join(scratchWithHome(), 'project'));
  writeFiles(checkout, { 'README.md': 'allow\u202e\tnothing\r\n' });
  git(checkout, 'commit', '-qam', 'Work');
  const { launch } = writeRun({ checkout, iterations: 1, commit: () => ({ from: 'HEAD~', commit: 'HEAD' }) });
  const { get } = await serve(hostedRun(launch));
  expect((await get('diffs/1')).files[0].hunks[0].lines).toContain('+allow‹U+202E›\tnothing');
});
