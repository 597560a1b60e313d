import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { closeTurn } from '../../../activities/workspace/turn-window.ts';
import { BRANCH, LINES, night } from './story.ts';

const REF = `.git/refs/heads/${BRANCH}`;
const objectOf = (name) => `.git/objects/$(git rev-parse ${name} | sed 's|..|&/|')`;
const spoil = (file, how) => `f=${file}; chmod u+w $f; ${how} $f`;
const EMPTY = 'truncate -s 0';

/** A step that meets the damage fails, and is repeated as the workflow would. */
const retried = (step) => step().catch(step);

test.each([
  ['an empty commit', spoil(objectOf('HEAD'), EMPTY)],
  ['an empty tree', spoil(objectOf('HEAD^{tree}'), EMPTY)],
  ['a blob that is cut short', spoil(objectOf('HEAD:b.txt'), 'truncate -s 9')],
  ['a commit of zeros', spoil(objectOf('HEAD'), 'head -c 90 /dev/zero >')],
  ['an empty ref', spoil(REF, EMPTY)],
  ['an empty HEAD', spoil('.git/HEAD', EMPTY)],
  ['an empty index', spoil('.git/index', EMPTY)],
  ['an index of zeros', spoil('.git/index', 'head -c 900 /dev/zero >')],
  ['a ref and its log', `${spoil(REF, EMPTY)}; ${spoil(`.git/logs/refs/heads/${BRANCH}`, EMPTY)}`],
])("%s, left by the agent's git, is repaired and its work is kept", async (_, damage) => {
  const run = await night();
  await run.open('one');
  run.sh(`for name in a b; do echo $name > $name.txt; git add -A; git commit -qm $name; done; ${damage}`);
  const closing = { iteration: 1, turn: 'one', access: 'write', endedAt: Date.now() };
  await run.passTime(closing.endedAt);

  // A power cut is followed by a new process.
  vi.resetModules();
  const afresh = await import('../../../activities/workspace/turn-window.ts');
  const { notes } = await afresh.closeTurn(run.checkout, closing);
  expect(notes).toMatchObject([{ kind: 'repaired', text: expect.stringContaining('power cut') }]);
  expect((await run.commit()).files).toEqual(['a.txt', 'b.txt']);
  expect([run.git('fsck', '--no-dangling'), run.git('gc', '-q'), run.status()]).toEqual(['', '', '']);
  expect((await run.open()).notes).toEqual([]);
});

test('a commit that is lost after the loop has accepted it becomes uncommitted work again', async () => {
  const run = await night();
  await run.turn('echo a > a.txt; git add -A; git commit -qm a');
  run.sh(`a=${objectOf('HEAD:a.txt')}; ${spoil(objectOf('HEAD'), EMPTY)}; ${spoil('$a', EMPTY)}`);
  expect((await retried(() => run.commit())).files).toEqual(['a.txt']);
  await run.revert();
  expect([run.steps(), run.read('a.txt'), run.git('fsck', '--no-dangling')]).toEqual([
    ['launch', 'work', 'revert'],
    null,
    '',
  ]);
});

test('a sparse checkout stays sparse when its index is rebuilt', async () => {
  const run = await night({ 'in/a.txt': 'a', 'out/b.txt': 'b' });
  run.sh(`git sparse-checkout init --cone; git sparse-checkout set in .ouroboros; ${spoil('.git/index', EMPTY)}`);
  expect((await retried(() => run.open())).notes).toMatchObject([{ kind: 'repaired' }]);
  expect([run.steps(), run.read('out/b.txt'), run.status()]).toEqual([['launch'], null, '']);
});

test('a sound repository is left alone when git fails for another reason', async () => {
  const run = await night();
  await run.work('echo a > a.txt');
  const [refs, config] = [run.git('for-each-ref'), run.read('.git/config')];
  run.write({ '.git/config': '[broken' });
  for (const _ of ['once', 'again']) await expect(run.open()).rejects.toThrow('bad config');
  run.write({ '.git/config': config });
  expect([(await run.open()).notes, run.git('for-each-ref')]).toEqual([[], refs]);
});

test('a file that the user empties is their edit', async () => {
  const run = await night();
  await run.turn('', { afterwards: ': > app.txt' });
  expect((await run.open()).notes).toMatchObject([{ kind: 'person_edit' }]);
  expect(run.read('app.txt')).toBe('');
});

/** Puts a git first on PATH before whose next `command` the user collects garbage. Returns whether that has happened. */
function collectGarbageBefore(run, command) {
  const [bin, seen] = ['bin', 'seen'].map((name) => join(run.folder, name));
  for (const folder of [bin, seen]) mkdirSync(folder);
  const real = execSync('command -v git', { encoding: 'utf8' }).trim();
  const script = `#!/bin/sh
    for word; do [ "$word" = ${command} ] && mkdir "${seen}/gc" 2>/dev/null &&
      env -u GIT_INDEX_FILE "${real}" -C "${run.dir}" gc -q --prune=now; done
    exec "${real}" "$@"`;
  writeFileSync(join(bin, 'git'), script, { mode: 0o755 });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  return () => readdirSync(seen).length > 0;
}

test.each([
  ['close', 'write-tree'],
  ['close', 'update-ref'],
  ['commit', 'update-ref'],
  ['revert', 'commit-tree'],
  ['revert', 'update-ref'],
  ['revert', 'checkout-index'],
  ['launch', 'update-ref'],
])('the step %s is planned again when `git gc --prune=now` comes before its %s', async (interrupted, command) => {
  const run = await night({ 'b.txt': 'b' });
  await run.open('one');
  run.sh('echo a > a.txt; echo changed > app.txt');
  const closing = { iteration: 1, turn: 'one', access: 'write', endedAt: Date.now() };
  const steps = {
    close: () => closeTurn(run.checkout, closing),
    commit: () => run.commit(),
    revert: () => run.revert(),
    launch() {
      run.write({ '.ouroboros/config.yml': 'a: 2\n' });
      return openBranch({ ...run.checkout, launch: 'second' });
    },
  };
  let hasCollected = () => false;
  for (const [name, step] of Object.entries(steps)) {
    if (name === interrupted) hasCollected = collectGarbageBefore(run, command);
    await retried(step);
  }
  expect([hasCollected(), run.steps()]).toEqual([true, ['launch', 'work', 'revert', 'launch']]);
  expect([run.read('app.txt'), run.status(), run.git('fsck', '--no-dangling')]).toEqual([LINES, '', '']);
});
