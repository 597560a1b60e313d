import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defaultConfig } from '../../../../core/config/schema.ts';
import { hasSandbox } from '../../../support/sandbox.ts';
import { scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { LANDED, landable } from './story.ts';

test.skipIf(!hasSandbox).each([
  [true, []],
  [false, ['check', 'commit-msg', 'pre-commit', 'setup']],
])(
  "with the sandbox %s, a landing's hooks and checks do their work, and reach outside: %j",
  async (enabled, reached) => {
    const [outside, home] = [scratchFolder(), scratchFolder()];
    writeFiles(home, { '.ssh/id_ed25519': 'private key\n' });
    const reach = (name) => `touch ${outside}/${name} 2>/dev/null`;
    const run = await landable(
      { '.gitignore': 'installed\n' },
      {
        sandbox: { ...defaultConfig().sandbox, enabled },
        checks: [{ name: 'tests', run: `${reach('check')}; test -e installed && grep tidy a.txt`, timeout: 60_000 }],
        worktree: { setup: `${reach('setup')}; touch installed`, copy: [] },
      },
    );
    run.view.temporal = { address: '127.0.0.1:7233', uiUrl: null };
    const asLintStaged =
      'git stash create && git diff --cached --name-only main | grep a.txt && echo tidy > a.txt && git add a.txt';
    run.hook('.git/hooks/pre-commit', `${reach('pre-commit')}; ${asLintStaged}`);
    run.hook('.git/hooks/commit-msg', `${reach('commit-msg')}; sed -i 's/Add/Make/' "$1"`);
    await run.iterate('Add a', 'echo messy > a.txt');
    const env = { PATH: process.env.PATH, HOME: home };

    expect((await run.land({ env })).checks).toEqual([{ name: 'tests', status: 'passed' }]);
    expect([run.subjects(), run.landed('a.txt')]).toEqual([['Make a'], 'tidy']);
    expect(readdirSync(outside)).toEqual(reached);

    run.hook('.git/hooks/commit-msg', 'ln -sf ~/.ssh/id_ed25519 "$1"; touch "$(dirname "$0")/post-merge"; true');
    await run.iterate('Add b', 'echo b > b.txt');
    await run.land({ env });
    expect(run.git('log', '-1', '--format=%s', LANDED)).toBe(enabled ? 'Add b' : 'private key');
    expect(existsSync(join(run.dir, '.git/hooks/post-merge'))).toBe(!enabled);
  },
);
