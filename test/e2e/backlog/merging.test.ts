import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHARTER } from '../../support/night.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { backlog, boxes, PLAIN } from './support.ts';

const TASKS = `${boxes('left', 'right', 'red', 'blue')}- [ ] broken
  It cannot be done.
- [ ] follower
  - after: broken
- [ ] last
  - after: left
  - check: \`test -e last.txt -a -e left.txt\`
- [x] old
`;

/** Red and blue may each be there alone. Together they need purple. */
const CHECK = `mkdir "$PORT" || exit 9; sleep 0.1; rmdir "$PORT"
test ! -e broken.txt && { test ! -e red.txt -o ! -e blue.txt || test -e purple.txt; }`;

test('tasks that conflict or fail together both arrive, a broken one does not, and a second launch does only the rest', async () => {
  const run = backlog(TASKS, {
    charter: `${CHARTER}\n## Constraints\n- Never use tabs.\n\n## House style\nShort names.\n`,
    files: { 'list.txt': 'start\n', 'check.sh': CHECK },
    env: { PORT: join(scratchFolder(), 'port') },
    config: { checks: [{ name: 'tests', run: 'sh check.sh' }], tasks: { max_iterations: 2 } },
    script: {
      actor: async ({ task, prompt, write, fs, gate }) => {
        const list = fs.readFileSync('list.txt', 'utf8');
        if (list.includes('<<<<<<<')) return void write('list.txt', 'start\nleft\nright\n');
        if (prompt.includes('Together with the work of the other tasks')) return void write('purple.txt', 'both\n');
        if (['left', 'right', 'red', 'blue'].includes(task)) await gate(task);
        if (task === 'left' || task === 'right') write('list.txt', `start\n${task}\n`);
        write(`${task}.txt`, `${task}\n`);
        return `Subject: Add ${task}\nMachine: tests: sh check.sh runs them`;
      },
    },
  });
  expect(await run.start('--parallel', '4')).toContain('7 to do from TASKS.md (1 more done), 4 at a time');
  const first = ['left', 'right', 'red', 'blue'];
  await Promise.all(first.map(run.reached));
  expect(run.states()).toMatchObject({ left: 'running', broken: 'queued', last: 'queued', old: 'done' });
  for (const id of first) run.open(id);

  expect(await run.ended()).toMatchObject({ reason: 'tasks' });
  expect(run.states()).toEqual({
    ...{ left: 'done', right: 'done', red: 'done', blue: 'done', last: 'done', old: 'done' },
    ...{ broken: 'failed', follower: 'blocked' },
  });
  expect(run.read('list.txt')).toBe('start\nleft\nright\n');
  expect(run.task('left').sentBack + run.task('right').sentBack).toBe(1);
  expect(run.task('red').sentBack + run.task('blue').sentBack).toBe(1);
  expect(run.task('broken').reason).toContain('not done after 2 iterations');
  expect(run.calls('scribe')).toEqual([]);

  // The branch passed after every task, and no check ever met another.
  const commits = run.git('rev-list', 'main..ouroboros/night', '--grep=^Ouroboros-Step: work$').split('\n');
  expect(commits).toHaveLength(5);
  for (const commit of commits) {
    const files = run.git('ls-tree', '--name-only', commit).split('\n');
    expect(files).not.toContain('broken.txt');
    expect(files.includes('red.txt') && files.includes('blue.txt')).toBe(files.includes('purple.txt'));
  }
  const checks = [...first, 'last'].flatMap((id) => run.viewOf(id).iterations.flatMap((each) => each.checks));
  expect(checks.filter(({ flaky, status }) => flaky || status !== 'passed')).toEqual([]);

  const { prompt } = run.turns('last')[0];
  for (const text of ['Never use tabs.', 'Short names.', 'sh check.sh runs them']) expect(prompt).toContain(text);
  expect(prompt).not.toContain('one unit at a time');
  expect(run.read('.ouroboros/task.md')).toBeNull();
  expect(run.records()).toHaveLength(6);
  expect(existsSync(run.viewOf('last').checkout)).toBe(false);
  expect(existsSync(run.viewOf('broken').checkout)).toBe(true);
  expect(run.view().notices).toEqual([]);

  await run.ouroboros('land');
  const landed = run.git('log', '--format=%s', 'main..ouroboros-land/night').split('\n');
  expect(landed).toHaveLength(5);
  expect(landed).toContain('Add last');
  expect(run.git('ls-tree', '--name-only', 'ouroboros-land/night')).not.toContain('.ouroboros');

  const before = run.calls().length;
  writeFiles(run.root, { 'TASKS.md': `${TASKS}${boxes('new')}` });
  run.setScript({ ...PLAIN, actor: ({ task, write }) => void write(`${task}-again.txt`, 'sound\n') });
  await run.start();
  await run.ended();
  expect(new Set(Object.values(run.states()))).toEqual(new Set(['done']));
  const later = run.calls().slice(before);
  expect(later.flatMap(({ role, task }) => (role === 'actor' ? task : [])).sort()).toEqual([
    'broken',
    'follower',
    'new',
  ]);

  const { launch } = run.view();
  expect(await run.start('--foreground', '--require-done')).toContain('nothing was started');
  expect(run.view().launch).toBe(launch);
  expect(await run.ouroboros('clean', 'night')).toContain('Removed the transcripts of "night.last"');
});

test("with one slot, each task starts from the last one's work", async () => {
  const run = backlog(boxes('first', 'second'), {
    files: { 'list.txt': '' },
    script: { actor: ({ task, write, fs }) => void write('list.txt', `${fs.readFileSync('list.txt')}${task}\n`) },
  });
  await run.start();
  await run.ended();
  expect(run.read('list.txt')).toBe('first\nsecond\n');
  expect(run.task('second').sentBack).toBe(0);
});

test("a check that cannot pass in a task's worktree still guards the backlog's branch", async () => {
  const run = backlog(boxes('broken'), {
    files: { '.gitignore': 'node_modules/\n', 'package-lock.json': '{}' },
    config: { checks: ['test -d node_modules -a ! -e broken.txt'], tasks: { max_iterations: 1 } },
  });
  writeFiles(run.root, { 'node_modules/left-pad/index.js': '' });
  const { stderr } = await run.attempt(['run', '--tasks', 'TASKS.md']);
  expect(stderr).toMatch(/has no node_modules.*worktree: \{ setup: "npm ci" \}/s);
  await run.ended();
  expect(run.task('broken')).toMatchObject({ state: 'failed', sentBack: 1 });
  expect(run.read('broken.txt')).toBeNull();
});

test('flags that do not go with a backlog are refused, and nothing starts', async () => {
  const run = backlog(boxes('one'));
  const refusals = [
    [['--tasks', 'TASKS.md', '--pool', 'night', '--repo', run.root], 'not on a pool'],
    [['--tasks', 'TASKS.md', 'a goal'], 'either the goal or the tasks'],
    [['--tasks', 'TASKS.md', '--parallel', '0'], '--parallel'],
    [['--parallel', '2'], '--parallel is for a backlog'],
    [['--issues', 'ready', '--pool', 'night', '--repo', run.root], 'not on a pool'],
    [['--issues', 'ready', '--tasks', 'TASKS.md'], 'either --tasks or --issues'],
    [['--tasks', 'MISSING.md'], 'MISSING.md'],
  ];
  for (const [flags, text] of refusals)
    expect(await run.attempt(['run', ...flags])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(text) });
  expect(run.launch()).toBeUndefined();
});
