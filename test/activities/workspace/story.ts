import { execSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { openBranch } from '../../../activities/workspace/branch/open-branch.ts';
import { commitOwn, commitWork, revertWork } from '../../../activities/workspace/commit.ts';
import { closeTurn, openTurn } from '../../../activities/workspace/turn-window.ts';
import { git, makeRepository, scratchFolder, writeFiles } from '../../support/scratch.ts';

export const BRANCH = 'ouroboros/night';
export const CHARTER = '.ouroboros/goal.md';
export const RECORD = '.ouroboros/graph/records/r-0001.md';
export const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

/** A user's repository with a fresh `.ouroboros/`, and short ways to play a night in it. No identity is set. */
export function project(files = {}, settings = {}) {
  vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null');
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  const folder = scratchFolder();
  const dir = makeRepository(join(folder, 'my prójéct'), { 'app.txt': LINES, ...files });
  writeFiles(dir, { [CHARTER]: 'Goal\n', '.ouroboros/config.yml': 'a: 1\n', [RECORD]: 'Record\n' });
  const places = { dir, stateDir: join(folder, 'state'), charterPath: CHARTER };
  const checkout = { ...places, run: 'night', branch: BRANCH, launch: 'first', protect: [], bookkeeping: ['PLAN.md'] };
  return storyIn({ ...checkout, secrets: [], ...settings }, folder);
}

export async function night(files = {}, settings = {}) {
  const story = project(files, settings);
  await openBranch(story.checkout);
  return story;
}

export function storyIn(checkout, folder) {
  const { dir } = checkout;
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'Someone'],
    [`GIT_${who}_EMAIL`, 'someone@example.com'],
  ]);
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', ...Object.fromEntries(identity) };
  const story = {
    checkout,
    folder,
    dir,
    git: (...args) => git(dir, ...args),
    sh: (script) => execSync(script, { cwd: dir, env, stdio: 'pipe', encoding: 'utf8' }),
    write: (files) => writeFiles(dir, files),
    read: (path) => (existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : null),
    status: () => git(dir, 'status', '--porcelain'),
    /** The step of each commit since `main`, oldest first; the subject of one that the loop did not make. */
    steps: () =>
      git(dir, 'log', '--reverse', '--format=%s|%(trailers:key=Ouroboros-Step,valueonly,separator=)', 'main..HEAD')
        .split('\n')
        .map((line) => line.split('|').filter(Boolean).at(-1)),
    open: (turn = crypto.randomUUID(), iteration = 1) => openTurn(checkout, { iteration, turn }),
    /** Plays a turn in which the agent runs this script, and returns the notes of its end. */
    async turn(script, { access = 'write', iteration = 1, afterwards = '' } = {}) {
      const turn = crypto.randomUUID();
      await openTurn(checkout, { iteration, turn });
      if (script) story.sh(script);
      const endedAt = Date.now();
      if (afterwards) {
        await story.passTime(endedAt);
        story.sh(afterwards);
      }
      return (await closeTurn(checkout, { iteration, turn, access, endedAt })).notes;
    },
    /** Waits until the file system's coarser clock has passed this time. */
    passTime: (time) =>
      vi.waitUntil(
        () => {
          writeFileSync(join(folder, 'clock'), 'tick');
          return statSync(join(folder, 'clock')).ctimeMs > time + 1;
        },
        { interval: 2, timeout: 60_000 },
      ),
    commit: (iteration = 1) => commitWork(checkout, { iteration, subject: 'Work', body: '' }),
    async work(script, iteration = 1) {
      await story.turn(script, { iteration });
      return story.commit(iteration);
    },
    record(iteration) {
      story.write({ [`.ouroboros/graph/records/of-${iteration}.md`]: `Iteration ${iteration}\n` });
      return commitOwn(checkout, { iteration, step: 'memory', subject: 'Record', paths: ['.ouroboros/graph'] });
    },
    revert: (iterations = [1], iteration = iterations.at(-1)) =>
      revertWork(checkout, { iterations, iteration, subject: 'Revert', reason: 'It broke.' }),
  };
  return story;
}

export function kinds(notes) {
  return notes.map(({ kind }) => kind);
}
