import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkBranch, findRoot, inspectRepository } from '../../../activities/workspace/branch/inspect-repository.ts';
import { UsageError } from '../../../core/errors.ts';
import { CHARTER, project } from './story.ts';

const inspect = (dir, allowDirty = false) => inspectRepository(dir, { allowDirty, charterPath: CHARTER });
const refusal = (pattern) => expect.objectContaining({ name: 'UsageError', message: expect.stringMatching(pattern) });

test("the loop's own files, .env files and huge ones do not make it dirty, and looking changes nothing", async () => {
  const run = project();
  run.sh('echo 1 > .env; dd if=/dev/null of=big bs=1048576 seek=26; touch app.txt; ln -s "$PWD/.ouroboros" ../link');
  const index = readFileSync(join(run.dir, '.git/index'));
  const head = run.git('rev-parse', 'HEAD');
  expect(await inspect(join(run.folder, 'link'))).toEqual({ root: run.dir, head, branch: 'main', name: 'my prójéct' });
  expect(readFileSync(join(run.dir, '.git/index'))).toEqual(index);
});

test("a repository's name holds no credentials", async () => {
  const run = project();
  for (const [url, name] of [
    ['https://ann:p@ss@example.com/a/b.git?token=1', 'https://example.com/a/b.git'],
    ['git@example.com:a/b.git', 'example.com:a/b.git'],
    ['https://example.com/@team/b', 'https://example.com/@team/b'],
  ]) {
    run.git('config', 'remote.origin.url', url);
    expect((await inspect(run.dir)).name).toBe(name);
  }
});

test.each([
  ['rm -rf .git', /not a git repository.*git init/],
  ['rm -rf .git; git init -q', /no commit yet/],
  ['echo x > new.txt', /uncommitted changes: new.txt.*--allow-dirty/],
  ['git switch -q --detach', /detached.*git switch/],
  ['git bisect start', /bisect is in progress.*git bisect reset/],
  ['git revert --no-commit HEAD', /revert is in progress.*git revert --abort/],
])('refuses with the cause and the remedy after: %s', async (script, pattern) => {
  const run = project();
  run.sh(script);
  await expect(inspect(run.dir)).rejects.toEqual(refusal(pattern));
});

test('says so when there is no git', async () => {
  const run = project();
  mkdirSync(join(run.folder, 'bin'));
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', join(run.folder, 'bin'));
  expect(await findRoot(run.dir)).toBeNull();
  await expect(inspect(run.dir)).rejects.toEqual(refusal(/git was not found/));
});

test("a branch must be valid, free and not the user's", async () => {
  const run = project();
  run.sh('git branch team/a; git worktree add -q -b ouroboros/busy ../busy');
  for (const name of ['a b', '-x', 'a..b', 'HEAD', '', 'main', 'team', 'main/x', 'ouroboros/busy']) {
    await expect(checkBranch(run.dir, name), name).rejects.toThrow(UsageError);
  }
  await checkBranch(run.dir, 'constructor');
  await checkBranch(run.dir, 'ouroboros/busy', join(run.folder, 'busy'));
});
