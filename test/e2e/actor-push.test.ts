import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dueAlerts, newCursor } from '../../core/alerts/due.ts';
import { defaultConfig } from '../../core/config/schema.ts';
import { night } from '../support/night.ts';
import { git } from '../support/scratch.ts';

test("the actor's pushes are reported, and no one else's, nor what only looks like one", async () => {
  const run = night({
    script: {
      actor: async ({ n, sh, gate }) => {
        if (n === 1) {
          await gate('first');
          sh(
            'git fetch origin && git push --dry-run origin HEAD:dry && git stash push && git push . HEAD:refs/heads/here',
          );
          sh('git init -q --bare ../scratch.git && git clone -q . ../test && git -C ../test push ../scratch.git HEAD');
          sh('git branch -D here');
        }
        if (n === 2) sh('git push nowhere || true');
        if (n === 3) {
          sh('git -c alias.up=push up origin HEAD:refs/heads/by-alias');
          sh('git -C ../test push "$(git remote get-url origin)" HEAD:refs/heads/by-clone');
        }
        if (n === 4) await gate('fourth');
      },
    },
    config: { scribe: 'rules' },
  });
  const remote = join(run.folder, 'remote.git');
  git(run.folder, 'init', '-q', '--bare', remote);
  run.git('remote', 'add', 'origin', remote);
  await run.ouroboros('run', '--max-iterations', '4');
  await run.reached('first');
  run.git('push', '-q', 'origin', 'HEAD:refs/heads/by-user');
  run.open('first');
  await run.reached('fourth');

  const view = run.view();
  expect(view.notices.map(({ n, kind, text }) => [n, kind, /`(.*)`/.exec(text)?.[1]])).toEqual([
    [2, 'push_failed', 'git push nowhere'],
    [3, 'pushed', 'git push origin HEAD:refs/heads/by-alias'],
    [3, 'pushed', `git push ${remote} HEAD:refs/heads/by-clone`],
  ]);
  expect(git(remote, 'branch', '--format=%(refname:short)')).toBe('by-alias\nby-clone\nby-user');
  expect(run.prompt('critic', 1)).not.toMatch(/actor (pushed|tried to push)/);
  for (const prompt of [run.prompt('critic', 3), run.prompt('actor', 4)]) expect(prompt).toContain('by-alias');
  expect((await run.status()).needs).toMatchObject([{ kind: 'pushed', text: expect.stringContaining('by-clone') }]);
  const now = Date.now();
  const context = { view, status: 'running', settings: defaultConfig().report, now, lastOutputAt: now, awakeMs: 0 };
  expect(dueAlerts(newCursor(view, now), context).messages).toMatchObject([{ kind: 'needs_human' }]);

  await run.ouroboros('refresh');
  run.open('fourth');
  expect((await run.stopped()).needs).toEqual([]);
  expect(await run.ouroboros('report')).toMatch(/actor pushed.*by-alias/);
});
