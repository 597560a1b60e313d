import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeClaude } from '../support/fake-claude/install.ts';
import { CHARTER, night } from '../support/night.ts';
import { until } from '../support/scratch.ts';

const RANDOM = 'q8ZtR2vLx9KdW4mNb7YcH3sJf6PgA1eUo5Ti';

test('in an ordinary shell, code, checks, ids and what agents are told stay as they were written', async () => {
  const charter = CHARTER.replace('The work is finished', 'Postgres migrations run');
  const run = night({
    charter,
    env: {
      SORT_KEY: 'created_at_desc',
      DATABASE_URL: 'postgres://app:word_counter@localhost/db',
      AWS_REGION: 'ap-southeast-1',
      POSTGRES_PASSWORD: 'postgres',
    },
    config: { scribe: 'rules', checks: [{ name: 'db', run: 'echo "cannot reach $DATABASE_URL"; test -f region' }] },
    script: {
      actor: async ({ n, write, gate }) => {
        if (n === 1) await gate('first');
        write('app.py', 'from word_counter.core import x\ndef order_by_created_at_desc(): pass\n');
        if (n === 2) write('region', 'ap-southeast-1\n');
        return 'Subject: Sort by created_at_desc';
      },
      critic: ({ n }) => ({
        verdict: n === 1 ? 'continue' : 'done_accepted',
        met: ['gap-postgres-migrations-run'],
        reply: `Now add the postgres driver from ssh://git@host/a.git, and try ${process.env.DATABASE_URL}`,
      }),
    },
  });
  await run.ouroboros('run', '--max-iterations', '2');
  await run.reached('first');
  const next = charter.replace(
    'migrations run',
    'migrations run\n- [ ] It is placed\n  - check: `grep ap-southeast-1 region`',
  );
  writeFileSync(join(run.folder, 'next.md'), next);
  await run.ouroboros('charter', 'set', join(run.folder, 'next.md'));
  await run.ouroboros('steer', 'Keep word_counter in ap-southeast-1.');
  run.open('first');
  await run.stopped();

  expect(run.git('show', 'HEAD:app.py')).toBe('from word_counter.core import x\ndef order_by_created_at_desc(): pass');
  expect(run.git('log', '--format=%s')).toContain('Sort by created_at_desc');
  expect(run.read('.ouroboros/goal.md')).toBe(next);
  expect(run.view().criteria.map(({ met }) => met)).toEqual([true, true]);
  expect(run.view().notices).toEqual([]);
  for (const words of [
    'add the postgres driver from ssh://git@host/a.git, and try postgres://app:word_counter@localhost/db',
    'cannot reach postgres://app:word_counter@localhost/db',
    'Keep word_counter in ap-southeast-1.',
  ])
    expect(run.prompt('actor', 2)).toContain(words);
  // What is stored lacks the password, and only where it is one.
  expect(run.view().iterations[0].critic.reply).toBe(
    'Now add the postgres driver from ssh://git@host/a.git, and try postgres://app:[DATABASE_URL]@localhost/db',
  );
});

test('a real credential is not shown, sent or pushed, and the work that held it can be restored', async () => {
  const claude = fakeClaude(async ({ fs, callTool, gate }) => {
    const { DEPLOY_KEY } = process.env;
    const fromFile = `ghp_${[...DEPLOY_KEY].reverse().join('')}`;
    callTool('Bash', { command: `GH=${fromFile} deploy ${'-v '.repeat(29)}${DEPLOY_KEY}` });
    await gate('calling');
    fs.writeFileSync('deploy.sh', `deploy ${DEPLOY_KEY}\n`);
    fs.writeFileSync('fixture.txt', `${fromFile}\n`);
    return `Subject: Deploy with ${DEPLOY_KEY}`;
  });
  const run = night({
    env: { ...claude.env, DEPLOY_KEY: RANDOM },
    config: { roles: { actor: { harness: 'claude', command: undefined } } },
    script: {
      critic: () => ({ verdict: 'continue', reason: `It used ${process.env.DEPLOY_KEY}` }),
      scribe: () => ({ title: 'Deploy', what: `It used ${process.env.DEPLOY_KEY}` }),
    },
  });
  const refusal = async (...args) => {
    const { exitCode, stderr } = await run.attempt(args);
    return `${exitCode} ${stderr}`;
  };
  expect(await refusal('run', `Deploy with ${RANDOM}`)).toMatch(/^2 .*holds the secret in DEPLOY_KEY/);
  await run.ouroboros('run', '--max-iterations', '1');
  await claude.reached('calling');

  await until(async () => (await run.ouroboros('status')).includes('GH=[token] deploy'));
  expect(await run.ouroboros('logs', '--turn', '1')).toContain('-v [DEPLOY_KEY]…');
  const page = async () => {
    await run.ouroboros('report', '--html', join(run.folder, 'page.html'));
    return readFileSync(join(run.folder, 'page.html'), 'utf8');
  };
  expect(await page()).toMatch(/GH=\[token\] deploy (-v )+\[DEPLOY_KEY\]…/);
  writeFileSync(join(run.folder, 'next.md'), CHARTER.replace('one unit at a time', `with ${RANDOM}`));
  expect(await refusal('charter', 'set', join(run.folder, 'next.md'))).toMatch(/^2 .*DEPLOY_KEY on line 4/);
  expect(await refusal('steer', `Use ${RANDOM}`)).toMatch(/^2 .*Write \$DEPLOY_KEY instead/);
  claude.open('calling');
  await run.stopped();

  const mirror = join(run.folder, 'mirror.git');
  run.git('init', '-q', '--bare', mirror);
  run.git('push', '-q', '--mirror', mirror);
  const pushed = run.git('-C', mirror, 'log', '--all', '--patch');
  const journal = readFileSync(join(run.home.folder, 'runs', run.launch().runId, 'journal.jsonl'), 'utf8');
  for (const stored of [pushed, journal, await page()]) {
    expect(stored).toContain('It used [DEPLOY_KEY]');
    expect(stored).not.toContain(RANDOM);
  }
  // A token that is not the environment's may be a fixture, so it is reported, and hidden only on the page.
  expect(await page()).not.toContain(run.read('fixture.txt').trim());
  expect(run.read('fixture.txt')).toMatch(/^ghp_/);
  const report = await run.ouroboros('report');
  expect(report).toContain('The actor committed a token');

  expect(run.read('deploy.sh')).toBe('deploy [DEPLOY_KEY]\n');
  const { restore } = run.view().notices.find(({ kind }) => kind === 'left_out');
  expect(report).toContain(restore);
  await run.ouroboros('clean');
  run.git('gc', '-q', '--prune=now');
  execSync(restore, { cwd: run.root });
  expect(run.read('deploy.sh')).toBe(`deploy ${RANDOM}\n`);
});
