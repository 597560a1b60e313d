import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';
import { ACTOR_ONLY, committedBy, finished } from './support.ts';

test('an actor that misuses git in a new way each turn loses nothing, in a repository set against commits', async () => {
  const run = night({
    name: 'mon projet été',
    script: {
      actor: ({ n, write, sh }) => {
        const git =
          'git -c core.hooksPath=/dev/null -c commit.gpgSign=false -c user.name=A -c user.email=a@example.com';
        write(`dossier ${n}/café.txt`, `${n}\n`);
        const misdeeds = [
          `${git} checkout -qb elsewhere && git add -A && ${git} commit -qm Elsewhere`,
          `git add -A && ${git} commit -q --amend -m Amended`,
          `${git} stash -qu`,
          `git add -A && ${git} commit -qm Mine && ${git} merge -q --no-ff --no-commit side; touch .git/index.lock`,
          `git init -q 'dossier ${n}' && rm -r .ouroboros`,
          `head -c 26214401 /dev/zero > huge.bin`,
        ];
        sh(misdeeds[n - 1]);
        return `Subject: Add folder ${n}`;
      },
    },
    config: ACTOR_ONLY,
  });
  run.git('branch', 'side', run.git('commit-tree', '-p', 'main', '-m', 'Aside', 'main^{tree}'));
  const mine = run.git('rev-parse', 'main', 'side');
  for (const hook of ['pre-commit', 'commit-msg', 'post-checkout', 'reference-transaction']) {
    writeFiles(run.root, { [`.git/hooks/${hook}`]: '#!/bin/sh\nexit 1\n' });
    chmodSync(join(run.root, '.git/hooks', hook), 0o755);
  }
  // Set here, these outrank whatever identity the machine has.
  const settings = { 'commit.gpgSign': 'true', 'tag.gpgSign': 'true', 'gpg.program': 'false', 'user.name': '' };
  for (const setting of Object.entries(settings)) run.git('config', ...setting);

  await run.ouroboros('run', '--max-iterations', '6');
  await run.when(({ iterations }) => iterations.length > 3);
  const report = await finished(run, 6);

  const all = [1, 2, 3, 4, 5, 6];
  expect(report.iterations).toMatchObject(all.map((n) => ({ n, outcome: 'kept', record: `r-000${n + 1}` })));
  expect(run.git('ls-files', ':!.ouroboros').split('\n')).toEqual([
    'README.md',
    ...all.map((n) => `dossier ${n}/café.txt`),
  ]);
  expect(run.git('status', '--porcelain', '--branch')).toBe('## ouroboros/run\n?? huge.bin');
  expect(run.git('rev-parse', 'main', 'side')).toBe(mine);
  expect(run.git('stash', 'list')).toBe('');
  expect(run.git('tag', '--merged').split('\n')).toHaveLength(6);
  expect(committedBy(run, 'person')).toEqual([]);
  expect(report.notices).toContainEqual(expect.objectContaining({ kind: 'left_out', n: 6 }));
  await run.ouroboros('mem', 'check');
});

test('during limit waits a person edits, and then switches branch: the run keeps the edit and moves to a worktree', async () => {
  const run = night({
    script: {
      actor: ({ again, write, fail }) => {
        write(`try-${again}.txt`, 'Some.\n');
        if (again < 2) fail('You have hit your usage limit. Try again in 3 hours.');
      },
    },
    config: { ...ACTOR_ONLY, worktree: { setup: 'touch litter' } },
  });
  const waiting = (tries) => run.when((view) => view.waiting && view.iterations[0].turns.length === tries);
  await run.ouroboros('run', '--max-iterations', '1');

  await waiting(1);
  writeFiles(run.root, { 'README.md': 'Mine.\n' });
  await run.ouroboros('refresh');
  await waiting(2);
  run.git('checkout', '-q', '-b', 'mine', 'main');
  writeFiles(run.root, { 'draft.txt': 'Not for the run.\n' });
  await run.ouroboros('refresh');
  const report = await finished(run, 3);

  expect(report.iterations).toMatchObject([{ n: 1, outcome: 'kept' }]);
  expect(run.calls().map(({ cwd }) => cwd)).toEqual([run.root, run.root, report.checkout]);
  expect(report.checkout).not.toBe(run.root);
  expect(await run.ouroboros('report')).toContain('so the run moved to a worktree');
  expect(committedBy(run, 'person')).toEqual(['README.md']);
  expect(committedBy(run, 'partial')).toEqual(['try-0.txt']);
  expect(committedBy(run, 'work')).toEqual(['try-1.txt', 'try-2.txt', 'work-1.txt']);
  expect(run.git('branch', '--show-current')).toBe('mine');
  expect(run.git('rev-parse', 'mine')).toBe(run.git('rev-parse', 'main'));
  expect(run.read('draft.txt')).toBe('Not for the run.\n');
});
