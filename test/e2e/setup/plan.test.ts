import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';

const ONCE = ['--critic', 'rules', '--scribe', 'rules', '--max-iterations', '1'];
const PLAN = '# Two files\n\n- [ ] One exists\n  - check: `test -f api/one`\n- [ ] Two exists\n';

test('an uncommitted plan in a subfolder is run, kept from the actor, and continued after an edit', async () => {
  const run = night({
    charter: null,
    files: { 'api/index.js': '', 'web/index.js': '' },
    config: { protect: ['**', '!api/**'] },
    script: {
      actor: ({ write }) => void ['api/one', 'web/one', 'api/PLAN.md'].map((path) => write(path, '- [x] All')),
    },
  });
  const cwd = join(run.root, 'api');
  writeFiles(cwd, { 'PLAN.md': PLAN });

  expect(await run.attempt(['run', '@PLAN.md', ...ONCE], { cwd })).toMatchObject({ exitCode: 0 });

  const criteria = [
    { text: 'One exists', met: true },
    { text: 'Two exists', met: false },
  ];
  expect(await run.stopped()).toMatchObject({ run: 'api-plan-md', goal: { title: 'Two files' }, criteria });
  expect(run.prompt('actor', 1)).toContain('typed in the folder `api`');
  expect([run.read('api/PLAN.md'), run.read('web/one')]).toEqual([PLAN, null]);

  writeFiles(cwd, { 'PLAN.md': `${PLAN}- [ ] Three exists\n` });
  const again = await run.run('@api/PLAN.md', ...ONCE);
  expect(again).toMatchObject({ criteria: [...criteria, { text: 'Three exists' }], iterations: [{ n: 1 }, { n: 2 }] });

  run.git('switch', '-q', 'main');
  expect(JSON.parse(await run.ouroboros('doctor', '@api/PLAN.md', '--json')).criteria).toHaveLength(3);
  expect(await run.attempt(['mem', 'show'])).toMatchObject({
    stdout: expect.stringContaining('Three exists'),
    stderr: expect.stringContaining('on its branch, ouroboros/api-plan-md'),
  });
});

test('a list is a goal, and a mistyped flag is none', async () => {
  const run = night({ charter: null });
  const { criteria } = JSON.parse(await run.ouroboros('doctor', '- [ ] One\n- [ ] Two', '--json'));
  expect(criteria).toMatchObject([{ text: 'One' }, { text: 'Two' }]);
  for (const flag of ['--fro', '--for 8h']) {
    const refused = await run.attempt(['run', '- [ ] One', flag]);
    expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`unknown option '${flag}'`) });
  }
});

test("a sparse checkout is told how to get its charter, and then reads its worktree's memory", async () => {
  const run = night({ files: { 'api/index.js': '' } });
  run.git('add', '-A');
  run.git('commit', '-qm', 'Add a charter');
  run.git('sparse-checkout', 'set', '--cone', 'api');

  for (const command of [['run'], ['run', 'A goal'], ['init'], ['mem', 'orient']]) {
    const stderr = expect.stringContaining('`git sparse-checkout add .ouroboros`');
    expect(await run.attempt(command)).toMatchObject({ exitCode: 2, stderr });
  }

  run.git('sparse-checkout', 'add', '.ouroboros');
  expect((await run.run('--worktree', ...ONCE)).iterations).toMatchObject([{ outcome: 'kept' }]);
  expect(await run.attempt(['mem', 'orient'])).toMatchObject({
    stdout: expect.stringContaining('r-0002'),
    stderr: expect.stringContaining(`in its worktree, ${run.launch().dir}`),
  });
});

test('a goal runs in a sparse checkout that has never had a charter, and its memory stays on disk', async () => {
  const run = night({ charter: null, files: { 'api/index.js': '', 'web/index.js': '' } });
  run.git('sparse-checkout', 'set', '--cone', 'api');
  const report = await run.run('Work', ...ONCE.slice(0, -1), '2');
  expect(report.iterations).toMatchObject([{ outcome: 'kept' }, { outcome: 'kept' }]);
  expect([run.records().length, run.git('status', '--short')]).toEqual([3, '']);
  expect(run.git('ls-tree', '--name-only', 'HEAD')).toContain('web');
});
