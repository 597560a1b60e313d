import { expect, test } from 'vitest';
import { night } from '../support/night.ts';

function withIdentity(run) {
  run.git('config', 'user.name', 'Owner');
  run.git('config', 'user.email', 'owner@example.com');
  return { ...run, land: async (...flags) => JSON.parse(await run.ouroboros('land', '--json', ...flags)) };
}

test('a live run in a worktree lands its reviewed work; once that is squashed, the next launch keeps the memory', async () => {
  const run = withIdentity(
    night({
      script: {
        actor: async ({ n, write, sh, gate }) => {
          if (n !== 2) return;
          write('work-2.txt', '2\n');
          sh('git add -A && git commit -qm "Commit it myself"');
          await gate('committed');
          return 'Subject: Add work 2';
        },
      },
      config: { critic: 'rules', scribe: 'rules', checks: ['test -e README.md'] },
    }),
  );
  await run.ouroboros('run', '--worktree', '--max-iterations', '2');
  await run.reached('committed');
  const first = await run.land();
  expect(first).toMatchObject({ branch: 'ouroboros-land/run', onto: 'main', pullRequest: null, conflicts: [] });
  expect(first.commits).toMatchObject([{ iterations: [1], subject: 'Add work 1' }]);
  expect(first.checks).toMatchObject([{ status: 'passed' }]);
  run.open('committed');
  await run.stopped();
  expect(await run.ouroboros('land')).toMatch(/^Added 1 commit.*Commit it myself {2}\(iteration 2\)/s);
  for (const flags of [
    ['--only', 'x'],
    ['--only', '9'],
    ['--onto', 'nowhere'],
  ])
    expect(await run.attempt(['land', ...flags])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(flags[0]),
    });

  run.git('merge', '-q', '--squash', 'ouroboros-land/run');
  run.git('commit', '-qm', 'Squash');
  run.git('rm', '-q', 'work-1.txt');
  run.git('commit', '-qm', 'Remove work 1');
  expect(await run.ouroboros('report')).toContain('already merged into `main`');
  expect(await run.ouroboros('run', '--max-iterations', '1', '--foreground')).toMatch(/ouroboros land run$/);
  expect(run.git('ls-tree', '--name-only', 'ouroboros/run').split('\n')).toEqual([
    '.ouroboros',
    'README.md',
    'work-2.txt',
    'work-3.txt',
  ]);
  expect(run.prompt('actor', 3)).toContain('Add work 1');
  expect((await run.land()).commits).toMatchObject([{ iterations: [3] }]);
  expect(run.git('diff', '--name-only', 'main', 'ouroboros-land/run')).toBe('work-3.txt');
  await run.ouroboros('undo', '3');
  expect((await run.land()).commits).toEqual([]);
  expect(run.git('diff', 'main', 'ouroboros-land/run')).toBe('');
});
