import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHARTER, night } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';
import { bareMachine } from './bare.ts';

const GOAL = '.ouroboros/goal.md';
const ONE_MORE = ['--max-iterations', '1'];
const BY_RULES = ['--critic', 'rules', '--scribe', 'rules'];

/** Claude Code's last event. As the critic it accepts "done"; as the actor it changes nothing. */
function result(answer) {
  return JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: JSON.stringify(answer) });
}

test('a goal needs no init: it stops at two accepted dones, continues, and leaves another charter alone', async () => {
  const accepting = result({ verdict: 'done_accepted', met: ['gap-make-tests-pass'] });
  const env = bareMachine({ claude: `while read -r _; do :; done; printf '%s\\n' '${accepting}'` });
  const run = night({ config: null, charter: null, env, files: { Makefile: 'test:\n\ttrue\n' } });
  const goal = ['Make the tests pass', '--scribe', 'rules'];

  expect(await run.ouroboros('run', ...goal)).toMatch(/actor +claude.*check +make test.*after 2 accepted "done"/s);

  expect(await run.stopped()).toMatchObject({
    branch: 'ouroboros/make-the-tests-pass',
    stopReason: 'on_done_accepted',
    criteria: [{ text: 'Make the tests pass', met: true }],
    iterations: [{ verdict: 'done_accepted' }, { verdict: 'done_accepted' }],
  });

  expect(await run.ouroboros('status')).toMatch(/\nGoal +Make the tests pass\n\S/);
  expect(await run.ouroboros('doctor', 'Another goal')).toMatch(/note +git .*starts with that run's work/);
  run.git('switch', '-q', 'main');
  writeFiles(run.root, { [GOAL]: CHARTER });
  const bare = JSON.parse(await run.ouroboros('doctor', '--json'));
  expect(bare).toMatchObject({ config: { run: 'run' }, criteria: [{ text: 'The work is finished' }] });
  const again = await run.run(...goal, ...ONE_MORE);

  expect(again).toMatchObject({
    criteria: [{ text: 'Make the tests pass' }],
    iterations: [{ n: 1 }, { n: 2 }, { n: 3 }],
  });
  expect(run.read(GOAL)).toBe(CHARTER);
});

test('back on main, run, init and design find the files on the branch; once merged, it starts again from HEAD', async () => {
  const run = night({ config: { run: 'night' } });
  const config = run.read('.ouroboros/config.yml');
  await run.run(...BY_RULES, ...ONE_MORE);
  run.git('switch', '-q', 'main');
  expect(run.read(GOAL)).toBeNull();

  expect(await run.ouroboros('init')).toContain('on its branch ouroboros/night');
  await run.attempt(['design'], { input: '' });
  expect([run.read(GOAL), run.read('.ouroboros/config.yml')]).toEqual([CHARTER, config]);
  rmSync(join(run.root, '.ouroboros'), { recursive: true });
  expect(await run.run(...BY_RULES, ...ONE_MORE)).toMatchObject({ run: 'night', iterations: [{ n: 1 }, { n: 2 }] });

  run.git('switch', '-q', 'main');
  run.git('merge', '-q', '--no-ff', '-m', 'Merge the night', 'ouroboros/night');
  await run.run(...BY_RULES, ...ONE_MORE);

  expect(run.git('merge-base', 'main', 'ouroboros/night')).toBe(run.git('rev-parse', 'main'));
  expect(run.git('diff', '--name-only', 'main', 'ouroboros/night', '--', 'work-*')).toBe('work-3.txt');
  run.git('switch', '-q', 'main');
  run.git('merge', '-q', '--squash', 'ouroboros/night');
  run.git('commit', '-qm', 'Squash the night');
  expect(await run.ouroboros('report')).toContain('already merged into `main`');
  const namesake = await run.attempt(['exec', '-f', 'ralph_loop', '-a', 'command', '--run-name', 'night', 'Go.']);
  expect(namesake).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('"night" here is a run with a charter'),
  });
});

test('a run does not start above a one-agent loop that works in a folder of its checkout', async () => {
  const run = night({ files: { 'lib/a.txt': 'A.\n' }, script: { actor: ({ gate }) => gate('never') } });
  const loop = ['exec', '-f', 'ralph_loop', '-a', 'command', '--run-name', 'below', '--detach', 'Go.'];
  await run.attempt(loop, { cwd: join(run.root, 'lib') });

  const refused = await run.attempt(['run']);
  await run.attempt(['stop', '--now'], { cwd: join(run.root, 'lib') });

  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('"below" is already live here') });
});
