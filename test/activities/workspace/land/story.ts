import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { commitWork } from '../../../../activities/workspace/commit.ts';
import { land } from '../../../../activities/workspace/land/land.ts';
import { readSpans } from '../../../../activities/workspace/transaction/ledger.ts';
import { defaultConfig } from '../../../../core/config/schema.ts';
import { git, writeFiles } from '../../../support/scratch.ts';
import { BRANCH, CHARTER, night } from '../story.ts';

export const LANDED = 'ouroboros-land/night';

/** A run whose branch the real git layer writes, with its view kept by hand. `main` is checked out beside it. */
export async function landable(files = {}, config = {}) {
  const run = await night(files);
  const { dir, folder, checkout } = run;
  vi.stubEnv('OUROBOROS_HOME', join(folder, 'home'));
  run.git('config', 'user.name', 'Owner');
  run.git('config', 'user.email', 'owner@example.com');
  const mainDir = join(folder, 'main');
  run.git('worktree', 'add', '-q', mainDir, 'main');
  const view = {
    ...{ run: 'night', branch: BRANCH, base: run.git('rev-parse', 'main'), baseBranch: 'main', stopped: {} },
    ...{ goal: { title: 'Improve the app' }, iterations: [], criteria: [], baseline: { checks: [] } },
  };
  const source = () => ({
    ...{ root: dir, checkouts: [dir], view, tip: run.git('rev-parse', BRANCH), charter: null, charterPath: CHARTER },
    config: { ...defaultConfig(), ...config },
    spansOf: (n) => readSpans(checkout, n),
  });
  const attempt = (options = {}) => land({ run: source(), ...options });
  return {
    ...run,
    view,
    source,
    attempt,
    async iterate(subject, script, { outcome = 'kept', alongWith = [], body = '' } = {}) {
      const n = view.iterations.length + 1;
      await run.turn(script, { iteration: n });
      const work = await commitWork(checkout, { iteration: n, subject, body });
      const ruled = { action: outcome === 'kept' ? 'keep' : 'hold', alongWith };
      view.iterations.push({ n, launch: checkout.launch, work, outcome, ruled, checks: [], did: '', record: null });
      for (const held of alongWith) view.iterations[held - 1].outcome = outcome;
      if (outcome === 'reverted') await run.revert([n]);
      await run.record(n);
    },
    async undo(n) {
      await run.revert([n], view.iterations.length);
      view.iterations[n - 1].outcome = 'reverted';
    },
    async land(options) {
      const landing = await attempt(options);
      expect(landing.refusal).toBeNull();
      return landing;
    },
    /** Expects a refusal that leaves every ref and worktree as it was. */
    async refused(options) {
      const state = () => [run.git('for-each-ref'), run.git('worktree', 'list'), run.status()];
      const before = state();
      const landing = await attempt(options);
      expect(state()).toEqual(before);
      return { ...landing.refusal, conflicts: landing.conflicts };
    },
    onMain: (script) => run.sh(`cd '${mainDir}' && ${script}`),
    subjects: (branch = LANDED) =>
      git(dir, 'log', '--first-parent', '--reverse', '--format=%s', `main..${branch}`).split('\n'),
    landed: (path, branch = LANDED) => git(dir, 'show', `${branch}:${path}`),
    files: (branch = LANDED) => git(dir, 'ls-tree', '-r', '--name-only', branch).split('\n'),
    hook(path, script) {
      writeFiles(dir, { [path]: `#!/bin/sh\n${script}\n` });
      chmodSync(join(dir, path), 0o755);
    },
  };
}

/** A script that replaces a word in app.txt, with GNU's sed or BSD's. */
export function replace(from, to) {
  return `sed 's/${from}/${to}/' app.txt > app.new && mv app.new app.txt`;
}

export function iterationsOf({ commits }) {
  return commits.map(({ iterations }) => iterations);
}
