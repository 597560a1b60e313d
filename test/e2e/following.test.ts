import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../support/night.ts';
import { git, writeFiles } from '../support/scratch.ts';

const outcomes = ({ iterations }) => iterations.map(({ outcome }) => outcome).join(' ');

function commitIn(dir, files) {
  writeFiles(dir, files);
  git(dir, 'add', '--', ...Object.keys(files));
  git(dir, 'commit', '-m', 'A colleague at work');
}

test("a run follows its base's upstream, and a resolution is kept only without markers and with the checks whole", async () => {
  const run = night({
    files: { 'app.txt': 'old\n', 'lint.txt': 'ok\n' },
    config: {
      scribe: 'rules',
      checks: [
        { name: 'lint', run: 'grep -q ok lint.txt' },
        { name: 'app', run: '! grep -q broken app.txt' },
      ],
    },
    script: {
      actor: async ({ n, gate, write }) => {
        const text = { 1: 'ours', 4: 'broken', 5: 'both' }[n];
        if (text) write('app.txt', `${text}\n`);
        if (n === 1 || n === 2 || n === 5) await gate(n);
        return text || n === 3 ? `Subject: Step ${n}` : undefined;
      },
    },
  });
  const upstream = join(run.folder, 'upstream');
  git(run.folder, 'clone', run.root, upstream);
  run.git('remote', 'add', 'origin', upstream);
  run.git('fetch', 'origin');
  run.git('branch', '--set-upstream-to=origin/main', 'main');
  const main = run.git('rev-parse', 'main');

  await run.ouroboros('run', '--follow-base', '--max-iterations', '6');
  await run.reached(1);
  commitIn(upstream, { 'clean.txt': 'clean\n' });
  run.open(1);
  await run.reached(2);
  expect(run.read('clean.txt')).toBe('clean\n');
  expect(run.prompt('actor', 2)).toContain('Merged 1 commit of main. That changed clean.txt.');
  commitIn(upstream, { 'app.txt': 'theirs\n', 'lint.txt': 'bad\n', 'other.txt': 'other\n' });
  run.open(2);
  await run.reached(5);
  renameSync(upstream, `${upstream}-gone`);
  run.open(5);
  const report = await run.stopped();

  expect(outcomes(report)).toBe('kept kept reverted reverted kept kept');
  expect(run.prompt('critic', 2)).not.toContain('+++ b/clean.txt');
  expect(run.prompt('actor', 3)).toMatch(/Unit: resolve the conflicts from merging main.*- app\.txt/s);
  expect(run.prompt('actor', 3)).not.toContain('This turn was interrupted');
  expect(run.calls('critic', 3)).toEqual([]);
  expect(run.prompt('actor', 4)).toContain('with conflict markers');
  expect(report.iterations[3].findings).toEqual([expect.stringContaining('The check "app" passes without')]);
  expect(run.prompt('critic', 5)).toMatch(/Now do unit 3\..*-theirs.*\+both/s);
  expect(run.prompt('critic', 5)).not.toContain('+++ b/other.txt');
  expect(report.notices.filter(({ kind }) => kind !== 'merged')).toMatchObject([{ kind: 'fetch_failed', n: 6 }]);
  expect(report).toMatchObject({ baseBranch: { name: 'main', behind: 0, conflicts: [] }, needs: [] });
  expect(report.base).toBe(run.git('rev-parse', 'origin/main'));
  expect([run.read('app.txt'), run.git('rev-parse', 'main'), run.git('status', '--porcelain')]).toEqual([
    'both\n',
    main,
    '',
  ]);
  expect(run.git('log', '--format=%s', '-S<<<<<<<', 'HEAD', '--', 'app.txt')).toBe('');
  expect(run.records().filter((record) => /Dead end:|Fix and resubmit:/.test(record))).toEqual([]);
  expect(await run.attempt(['undo', '5'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('merged main'),
  });
});

test('a moved base is reported; a stop takes a merge back, and three rejected resolutions need the user', async () => {
  const run = night({
    files: { 'app.txt': 'old\n' },
    config: { scribe: 'rules' },
    script: {
      actor: async ({ n, gate, write }) => {
        if (n === 2) await gate(n);
        if (n < 6) write('app.txt', 'ours\n');
      },
      critic: ({ n }) =>
        n > 1 && n < 6 ? { verdict: n === 3 ? 'revise' : 'reject', reason: 'It drops theirs.' } : undefined,
    },
  });
  await run.run('--worktree', '--max-iterations', '1');
  commitIn(run.root, { 'app.txt': 'theirs\n' });
  const moved = { name: 'main', behind: 1, conflicts: ['app.txt'] };
  expect((await run.status()).baseBranch).toEqual(moved);
  expect(await run.ouroboros('status')).toContain('main has moved by 1 commit, and would conflict in app.txt');
  expect(await run.ouroboros('report', '--html', join(run.folder, 'page.html'))).toContain('Wrote');
  expect(run.read('../page.html')).toContain('would conflict in app.txt');
  expect(await run.ouroboros('report')).toMatch(/The base has moved.*would conflict:\s+- `app\.txt`.*--follow-base/s);

  await run.ouroboros('run', '--worktree', '--follow-base');
  await run.reached(2);
  await run.ouroboros('stop', '--now');
  expect((await run.stopped()).baseBranch).toEqual(moved);
  expect(git(run.launch().dir, 'status', '--porcelain')).toBe('');

  const report = await run.run('--worktree', '--follow-base', '--max-iterations', '4');
  expect(outcomes(report)).toBe('kept reverted reverted reverted reverted kept');
  expect(run.prompt('actor', 4)).toContain("The critic's reason: It drops theirs.");
  expect(run.prompt('actor', 6)).toContain('Now do unit 2.');
  expect(report).toMatchObject({
    baseBranch: moved,
    needs: [{ kind: 'base_blocked', text: expect.stringContaining('3 resolutions were rejected') }],
  });
});
