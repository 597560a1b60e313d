import { expect, test } from 'vitest';
import { scratchHome } from '../support/host.ts';
import { FINISHED, night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';
import { workspace } from './exec/workspace.ts';

const outcomes = ({ iterations }) => iterations.map(({ outcome }) => outcome);

test('a live run takes an undo once, between iterations and across a crash, and blames no later change for it', async () => {
  const run = night({
    home: scratchHome(),
    files: { 'score.txt': '1\n' },
    config: {
      scribe: 'rules',
      checks: [{ name: 'fast', run: 'test "$(cat score.txt)" = 9' }],
      metric: { run: 'cat score.txt', goal: 'max' },
    },
    script: {
      actor: async ({ n, gate, write }) => {
        if (n > 1) return void (await gate(n));
        write('score.txt', '9\n');
        return 'Subject: Raise the score';
      },
      critic: ({ n }) => (n === 1 ? { verdict: 'continue', did: 'Raised it', met: ['gap-work-finished'] } : undefined),
    },
  });
  await run.ouroboros('run', '--max-iterations', '4');
  await run.reached(2);
  expect(await run.attempt(['undo', '2'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('not ended') });
  expect(await run.ouroboros('undo', '1', 'It only', 'games the score.')).toContain('will undo iteration 1');
  expect(await run.ouroboros('undo', '1', 'Again.')).toContain('will undo iteration 1');
  await run.when(({ undos }) => undos.length > 0);
  expect(await run.ouroboros('status')).toMatch(/Undo +#1/);
  expect(run.read('score.txt')).toBe('9\n');

  run.home.kill();
  await run.ouroboros('up');
  run.open(2);
  await run.reached(3);
  expect(run.read('score.txt')).toBe('1\n');
  expect(run.prompt('actor', 3)).toMatch(/undid iteration 1 \(Raised it\).*score\.txt.*It only games the score\./);
  expect((await run.status()).criteria).toMatchObject([{ id: FINISHED, met: false }]);

  await run.ouroboros('pause');
  run.open(3);
  await run.when(({ pause }) => pause === 'paused');
  expect(run.prompt('critic', 3)).toContain('+++ b/work-3.txt');
  expect(run.prompt('critic', 3)).not.toContain('+++ b/score.txt');
  expect(await run.ouroboros('undo', '2')).toContain('Undid iteration 2');
  expect(run.read('work-2.txt')).toBeNull();

  await run.ouroboros('resume');
  await run.reached(4);
  await run.ouroboros('undo', '3');
  run.open(4);
  const report = await run.stopped();
  expect(outcomes(report)).toEqual(['reverted', 'reverted', 'reverted', 'kept']);
  expect(report.iterations[2]).toMatchObject({ verdict: 'continue', findings: [], metricDirection: 'same' });
  expect(report.undos.map(({ n, state }) => `${n} ${state}`)).toEqual(['1 done', '2 done', '3 done']);
  expect(run.records().filter((record) => record.includes('It only games the score.'))).toHaveLength(1);
  expect(run.git('log', '--format=%s', '--grep=^Undo iteration 1')).toBe('Undo iteration 1: Raised it');
  expect(run.git('status', '--porcelain')).toBe('');
  await run.ouroboros('mem', 'check');
});

test('a stopped run is undone and steered with no host, wherever its branch is, and a conflict changes nothing', async () => {
  const run = night({
    home: scratchHome(),
    files: { 'app.txt': 'a\nb\nc\nd\ne\nf\ng\n' },
    config: { scribe: 'rules' },
    script: {
      actor: ({ n, sh }) => {
        const edit = { 1: 's/^a/A/', 2: 's/^g/G/', 3: 's/^A/AA/' }[n];
        if (edit) sh(`sed '${edit}' app.txt > new && mv new app.txt`);
        return edit || n === 7 ? `Subject: Edit ${n}` : undefined;
      },
      critic: ({ n }) => ({ verdict: { 4: 'revise', 6: 'reject' }[n] ?? 'continue', reason: 'So.', did: `Did ${n}` }),
    },
  });
  await run.run('--worktree', '--max-iterations', '7');
  await run.ouroboros('clean');
  await run.ouroboros('down');
  const onBranch = (path) => run.git('show', `ouroboros/run:${path}`);
  const state = () => [run.git('for-each-ref'), run.git('status', '--porcelain'), run.view()];
  const refusal = async (...args) => {
    const before = state();
    const { exitCode, stderr } = await run.attempt(['undo', ...args]);
    expect(state()).toEqual(before);
    return `${exitCode} ${stderr.replace(/\s+/g, ' ')}`;
  };

  expect(await refusal('1')).toMatch(/^1 .*conflicts with it in app\.txt: iteration 3 \(Did 3\)\. Undo that first/);
  expect(await refusal('6')).toMatch(/^2 .*already reverted/);
  expect(await refusal('7')).toMatch(/^2 .*changed nothing/);
  expect(await refusal('8')).toMatch(/^2 .*no iteration 8\. Its latest is 7/);
  expect(await refusal('last')).toMatch(/^2 .*Expected the number/);
  expect(await run.ouroboros('undo', '5', 'Not wanted.')).toContain('iterations 4, 5, which are one change');
  expect(await refusal('4')).toMatch(/^2 .*already undone/);
  expect(run.git('ls-tree', '--name-only', 'ouroboros/run')).not.toContain('work-');
  expect(run.git('branch', '--show-current')).toBe('main');

  run.git('stash', '--include-untracked');
  run.git('switch', 'ouroboros/run');
  writeFiles(run.root, { 'app.txt': 'mine\n', 'staged.txt': 'mine\n' });
  expect(await refusal('3')).toMatch(/^1 .*uncommitted changes to app\.txt/);
  run.git('restore', 'app.txt');
  run.git('add', 'staged.txt');
  await run.ouroboros('undo', '3');
  const [, restore] = /To restore it: git (.*)/.exec(await run.ouroboros('undo', '1', 'Keep it lower case.'));
  expect([run.read('app.txt'), onBranch('app.txt')]).toEqual(['a\nb\nc\nd\ne\nf\nG\n', 'a\nb\nc\nd\ne\nf\nG']);
  expect(run.git('status', '--porcelain')).toBe('A  staged.txt');
  run.git(...restore.split(' '));
  expect(run.read('app.txt')).toMatch(/^A\n/);
  run.git('reset', '--hard');

  expect(await run.ouroboros('steer', 'Use tabs after all.')).toContain('waits for its next launch');
  expect(await run.ouroboros('status')).toContain('1 message for the next launch');
  expect(await run.ouroboros('report')).toMatch(/Reverted by you\s+- Iteration 1: Did 1.*Keep it lower case/s);
  expect(Object.values(run.home.state().pids).filter(Boolean)).toEqual([]);

  const report = await run.run('--max-iterations', '1');
  for (const text of ['Use tabs after all.', 'Keep it lower case.', 'iteration 4 (Did 4) and iteration 5'])
    expect(run.prompt('actor', 8)).toContain(text);
  expect(run.prompt('critic', 8)).not.toContain('+++ b/app.txt');
  expect(report.notices.filter(({ kind }) => kind === 'person_edit')).toEqual([]);
  await run.ouroboros('mem', 'check');
});

test('a round of "exec --commit" is undone, and the next round is told', async () => {
  const script = ({ n, fs }) => void fs.writeFileSync(`note-${n}.txt`, 'note\n');
  const loop = workspace(script, { git: true });
  await loop.exec('ralph_loop', '--commit', '--max-iterations', '2');

  expect(await loop.ouroboros('undo', '1', 'One note is enough.')).toContain('Undid round 1');
  await loop.exec('ralph_loop', '--commit', '--max-iterations', '2');

  expect(loop.git('diff', '--name-only', 'main', 'HEAD')).toBe('note-2.txt\nnote-3.txt\nnote-4.txt');
  expect(loop.claude.calls().map(({ prompt }) => prompt.includes('One note is enough.'))).toEqual([
    false,
    false,
    true,
    false,
  ]);
});
