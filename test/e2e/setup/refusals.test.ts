import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHARTER_TEMPLATE } from '../../../core/charter/template.ts';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';
import { bareMachine } from './bare.ts';

const write = (files) => (run) => writeFiles(run.root, files);
const remove = (path) => (run) => rmSync(join(run.root, path), { recursive: true });

function startMerge(run) {
  run.git('switch', '-qc', 'side');
  run.git('commit', '-qm', 'Side', '--allow-empty');
  run.git('switch', '-q', 'main');
  run.git('merge', '--no-ff', '--no-commit', 'side');
}

function everyFile(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'base64')]));
}

test.for([
  ['a folder that is no repository', remove('.git'), /not a git repository.*git init/],
  ['a repository with no commit', (run) => run.git('update-ref', '-d', 'HEAD'), /no commit yet.*git commit/],
  ['a dirty tree', write({ 'README.md': 'Edited.\n' }), /uncommitted changes: README.md.*--allow-dirty/],
  ['a detached HEAD', (run) => run.git('switch', '-q', '--detach'), /HEAD is detached.*git switch/],
  ['a merge in progress', startMerge, /merge is in progress.*git merge --abort/],
  ['a missing charter', remove('.ouroboros/goal.md'), /there is no charter.*ouroboros init/],
  ['the template', write({ '.ouroboros/goal.md': CHARTER_TEMPLATE }), /goal.md:8: .*still the template.*design/],
  ['a bad config value', write({ '.ouroboros/config.yml': 'stop:\n  after: soon\n' }), /yml:2: stop.after: expected/],
  ['having no harness', remove('.ouroboros/config.yml'), /No harness is installed.*npm install -g/s],
  ['a server that is not one', () => ({ env: { OUROBOROS_TEMPORAL_BIN: '/dev/null' } }), /is not it. Fix or unset/],
  ['a bad flag', () => ({ flags: ['--for', 'ever'] }), /--for: expected/],
  ['a goal without quotes', () => ({ flags: ['go', 'faster'] }), /Put the goal in quotes/],
  ['an agent', () => ({ env: { OUROBOROS_ROLE: 'actor' } }), /Only the owner starts/],
  ['an empty goal', () => ({ flags: [' '] }), /goal says nothing.*ouroboros run "/],
  [
    'a worktree for the branch that is checked out here',
    (run) => ({ flags: ['--worktree'], switched: run.git('switch', '-qc', 'ouroboros/run') }),
    /a worktree cannot have it. Switch/,
  ],
])('run refuses %s, with the remedy, before anything is started or changed', async ([, spoil, message]) => {
  const run = night({ home: scratchHome(), env: bareMachine() });
  const { flags = [], env } = spoil(run) || {};
  const before = everyFile(run.root);

  const { exitCode, stdout, stderr } = await run.attempt(['run', ...flags], { env });

  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(everyFile(run.root)).toEqual(before);
  expect(existsSync(run.home.folder)).toBe(false);
});
