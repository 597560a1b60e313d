import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findBase } from '../../../../activities/workspace/land/base.ts';
import { git, makeRepository, scratchFolder } from '../../../support/scratch.ts';

function repository() {
  const root = makeRepository(join(scratchFolder(), 'project'));
  const commit = (subject) => {
    git(root, 'commit', '--allow-empty', '-qm', subject);
    return git(root, 'rev-parse', 'HEAD');
  };
  const launch = () => {
    git(root, 'switch', '-qc', 'ouroboros/night');
    return { branch: 'ouroboros/night', base: git(root, 'rev-parse', 'HEAD'), firstLaunchedAt: Date.now() };
  };
  return { root, commit, launch };
}

test('a stored name is read at its tip, or at its upstream when it is only behind', async () => {
  const { root, commit, launch } = repository();
  const clone = join(root, '../clone');
  git(root, 'clone', '-q', root, clone);
  const theirs = commit('Theirs');
  const run = { ...launch(), baseBranch: 'main' };
  git(clone, 'fetch', '-q');
  expect(await findBase(clone, run)).toEqual({ name: 'main', commit: theirs, ref: 'refs/remotes/origin/main' });

  git(clone, 'commit', '--allow-empty', '-qm', 'Mine');
  expect(await findBase(clone, run)).toMatchObject({ commit: git(clone, 'rev-parse', 'main'), ref: 'refs/heads/main' });

  git(clone, 'branch', '-m', 'other');
  expect(await findBase(clone, run)).toMatchObject({ commit: theirs });
  expect(await findBase(clone, { ...run, baseBranch: 'gone' })).toBeNull();
});

test('with no stored name, the base is the branch that stood at the start, though main has merged it since', async () => {
  const { root, commit, launch } = repository();
  git(root, 'switch', '-qc', 'feature');
  commit('Feature');
  const run = launch();
  git(root, 'branch', 'ouroboros-land/night');
  expect((await findBase(root, run)).name).toBe('feature');

  git(root, 'switch', '-q', 'main');
  git(root, 'merge', '-q', '--no-ff', '-m', 'Merge', 'feature');
  expect((await findBase(root, run)).name).toBe('feature');
});

test('among branches that all stood at the start, only main or master is guessed', async () => {
  const { root, launch } = repository();
  git(root, 'branch', 'other');
  const run = launch();
  expect((await findBase(root, run)).name).toBe('main');
  git(root, 'branch', '-m', 'main', 'trunk');
  expect(await findBase(root, run)).toBeNull();
});
