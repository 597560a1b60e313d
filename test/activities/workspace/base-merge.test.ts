import { execSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { remoteGit } from '../../../activities/pool/remote.ts';
import { distanceFromBase } from '../../../activities/workspace/base/distance.ts';
import {
  abandonResolution,
  beginResolution,
  filesWithMarkers,
  keepResolution,
  mergeBase,
} from '../../../activities/workspace/base/merge.ts';
import { describeChanges } from '../../../activities/workspace/diff/review.ts';
import { writeRecord } from '../../../activities/workspace/land/records.ts';
import { writeFiles } from '../../support/scratch.ts';
import { BRANCH, CHARTER, LINES, night } from './story.ts';

const edit = (from, to) => `sed 's/^${from}$/${to}/' app.txt > new && mv new app.txt`;

/** A night whose `main` is checked out beside it. */
async function nightWithBase(files = {}, settings = {}) {
  const run = await night(files, settings);
  const main = join(run.folder, 'main');
  run.git('worktree', 'add', main, 'main');
  const incoming = (iteration = 2) => ({ iteration, name: 'main', tip: run.git('rev-parse', 'main') });
  return {
    ...run,
    incoming,
    onMain: (script) => run.sh(`cd '${main}' && ${script} && git add -A && git commit -qm 'On main'`),
    merge: (iteration) => mergeBase(run.checkout, incoming(iteration)),
    distance: () =>
      distanceFromBase(run.checkout, BRANCH, { name: 'main', commit: incoming().tip, ref: 'refs/heads/main' }),
  };
}

/** Puts a git on PATH that, like those before 2.38, cannot merge trees. */
function withOldGit({ folder }) {
  const real = execSync('command -v git', { encoding: 'utf8' }).trim();
  writeFiles(folder, { 'bin/git': `#!/bin/sh\ncase "$*" in *--write-tree*) exit 129 ;; esac\nexec '${real}' "$@"\n` });
  chmodSync(join(folder, 'bin/git'), 0o755);
  vi.stubEnv('PATH', `${join(folder, 'bin')}${delimiter}${process.env.PATH}`);
}

test("a clean merge takes the base's protected paths and none of its .ouroboros, once, and no critic is shown it", async () => {
  const run = await nightWithBase({ 'bench.txt': 'old\n' }, { protect: ['bench.txt'] });
  await run.work(edit('one', 'ONE'));
  run.onMain(
    `${edit('seven', 'SEVEN')} && echo new > bench.txt && mkdir .ouroboros && echo Other > ${CHARTER} && echo x > .ouroboros/x`,
  );
  const objects = run.git('count-objects');
  expect(await run.distance()).toEqual({ name: 'main', behind: 1, conflicts: [] });
  expect(run.git('count-objects')).toBe(objects);

  const merged = await run.merge();

  const head = run.git('rev-parse', 'HEAD');
  expect(merged).toEqual({ kind: 'merged', commits: 1, files: ['app.txt', 'bench.txt'] });
  expect([await run.merge(), await run.merge(3), run.git('rev-parse', 'HEAD')]).toEqual([
    merged,
    { kind: 'contained' },
    head,
  ]);
  expect(await run.turn('echo more > more.txt', { iteration: 2 })).toEqual([]);
  await run.commit(2);
  expect(['app.txt', 'bench.txt', CHARTER, '.ouroboros/x'].map(run.read)).toEqual([
    LINES.replace('one', 'ONE').replace('seven', 'SEVEN'),
    ...['new\n', 'Goal\n', null],
  ]);
  expect((await describeChanges(run.checkout, 9000, [2])).text.match(/^\+\+\+ .*/gm)).toEqual(['+++ b/more.txt']);
  expect([(await run.distance()).behind, run.status()]).toEqual([0, '']);
});

test.each(['this git', 'an old git'])(
  'with %s, a conflict is taken back whole or kept without markers',
  async (kind) => {
    const run = await nightWithBase({ 'gone.txt': 'a\n', 'notes.md': 'Heading\n=======\n' });
    if (kind === 'an old git') withOldGit(run);
    await run.work(`${edit('one', 'ours')} && rm gone.txt && echo ours > both.txt`);
    run.onMain(`${edit('one', 'theirs')} && echo b > gone.txt && echo theirs > both.txt && echo x > other.txt`);
    const [before, files] = [run.git('rev-parse', 'HEAD'), ['app.txt', 'both.txt', 'gone.txt']];
    expect((await run.distance()).conflicts).toEqual(files);
    expect([await run.merge(), run.git('rev-parse', 'HEAD')]).toEqual([
      { kind: 'conflict', commits: 1, files },
      before,
    ]);

    for (const _ of ['first', 'repeated']) await beginResolution(run.checkout, run.incoming());
    expect(run.read('app.txt')).toMatch(/^<{7} .*\nours\n\|{7} .*\none\n={7}\ntheirs\n>{7} /);
    await run.work('echo both > both.txt && echo more >> notes.md', 2);
    expect(await filesWithMarkers(run.checkout, ['notes.md'])).toEqual(['app.txt']);
    run.write({ 'mine.txt': 'mine\n' });
    const restore = await abandonResolution(run.checkout, 2);
    expect(await abandonResolution(run.checkout, 2)).toBe(restore);
    expect([run.git('rev-parse', 'HEAD^'), run.git('diff', '--name-only', before), run.status()]).toEqual([
      before,
      'mine.txt',
      '',
    ]);
    expect(run.git('show', `${restore.split(' ').at(-1)}:both.txt`)).toBe('both');

    await beginResolution(run.checkout, run.incoming(3));
    await run.work(`git checkout app.txt && ${edit('ours', 'both')} && echo both > both.txt`, 3);
    expect(await filesWithMarkers(run.checkout, [])).toEqual([]);
    const { text, mixed } = await describeChanges(run.checkout, 9000, [3]);
    expect([text.match(/^\+\+\+ .*/gm), mixed]).toEqual([['+++ b/app.txt', '+++ b/both.txt'], false]);
    expect(text).toContain('-theirs');
    await keepResolution(run.checkout);
    expect([await run.merge(4), run.read('other.txt'), run.status()]).toEqual([{ kind: 'contained' }, 'x\n', '']);
    expect(run.git('log', '--format=%s', '-S<<<<<<<', 'HEAD')).toBe('');
  },
);

test('a squash of earlier work conflicts with nothing that the run has done since', async () => {
  const run = await nightWithBase();
  await run.work(`${edit('one', 'first')} && echo 1 > added.txt`);
  run.onMain(`git merge --squash ${BRANCH}`);
  run.onMain(edit('seven', 'SEVEN'));
  await run.work(`${edit('first', 'second')} && echo 2 > added.txt`, 2);

  expect(await run.merge(3)).toEqual({ kind: 'merged', commits: 2, files: ['app.txt'] });
  expect([run.read('app.txt'), run.read('added.txt')]).toEqual([
    LINES.replace('one', 'second').replace('seven', 'SEVEN'),
    '2\n',
  ]);
});

test('a landing that was reformatted and squashed conflicts with no later work, and brings back no undone work', async () => {
  const run = await nightWithBase();
  await run.work(`${edit('one', 'first')} && echo quiet > same.txt && echo 1 > undone.txt`);
  const [onto, whole, branch] = [run.git('rev-parse', 'main'), run.git('rev-parse', 'HEAD'), 'ouroboros-land/night'];
  run.onMain(`git switch -qc ${branch} && git checkout ${whole} -- '*.txt'`);
  const rawTree = run.git('rev-parse', `${branch}^{tree}`);
  run.onMain(`${edit('first', 'FIRST')} && echo QUIET > same.txt`);
  const tip = run.git('rev-parse', branch);
  await writeRecord(run.dir, 'night', undefined, { branch, tip, base: 'main', onto, whole, rawTree, state: 'pushed' });
  run.onMain(`git switch -q main && git merge --squash ${branch} && echo x > other.txt`);
  await run.work(`${edit('first', 'second')} && rm undone.txt`, 2);

  expect(await run.distance()).toMatchObject({ behind: 1, conflicts: [] });
  expect(await run.merge(3)).toEqual({ kind: 'merged', commits: 1, files: ['other.txt', 'same.txt'] });
  expect(['app.txt', 'same.txt', 'undone.txt'].map(run.read)).toEqual([
    LINES.replace('one', 'second'),
    'QUIET\n',
    null,
  ]);
});

test('an ignored file in the way, or a conflict in a protected file, is left to the user', async () => {
  const run = await nightWithBase({ '.gitignore': 'local.txt\n' }, { protect: ['app.txt'] });
  run.write({ 'local.txt': 'private\n' });
  run.onMain('echo shared > local.txt && git add -f local.txt');
  expect(await run.merge()).toEqual({ kind: 'blocked', reason: expect.stringContaining('main adds local.txt') });
  expect(run.read('local.txt')).toBe('private\n');

  run.sh(`${edit('one', 'mine')} && git commit -qam Mine`);
  run.onMain(edit('one', 'theirs'));
  expect(await run.merge()).toEqual({
    kind: 'blocked',
    reason: expect.stringContaining('app.txt, which no agent may'),
  });
});

test('a remote that accepts the connection and never answers is given up on, and no helper of git is left', async () => {
  const run = await night();
  const open = new Set();
  const server = createServer((socket) => open.add(socket.resume().on('close', () => open.delete(socket))));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const giveUp = new AbortController();
  const url = `http://127.0.0.1:${server.address().port}/app.git`;

  const fetching = remoteGit(run.dir, ['fetch', url], 600_000, giveUp.signal, { PATH: process.env.PATH });
  await vi.waitUntil(() => open.size > 0, { timeout: 60_000 });
  giveUp.abort();

  expect((await fetching).problem).toContain('git fetch failed');
  await vi.waitUntil(() => open.size === 0, { timeout: 60_000 });
});
