import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { has } from '../../../support/programs.ts';
import { writeFiles } from '../../../support/scratch.ts';
import { iterationsOf, LANDED, landable } from './story.ts';

test('hooks in an ignored folder run with ignored tools; a rewrite is followed, and a refusal changes nothing', async () => {
  const run = await landable({
    '.gitignore': 'node_modules/\n.husky/_\n',
    '.husky/pre-commit': 'git symbolic-ref -q HEAD && git add -A && ! git grep --cached -l FORBIDDEN *.txt && tidy\n',
  });
  run.git('config', 'core.hooksPath', '.husky/_');
  run.hook('.husky/_/pre-commit', 'PATH="node_modules/.bin:$PATH" sh -e .husky/pre-commit');
  run.hook('.husky/_/commit-msg', `grep -Eq '^(feat|fix|docs): [a-z]' "$1" && printf '\\nChange-Id: I1\\n' >> "$1"`);
  run.hook('node_modules/tidy/cli', 'if grep -q messy a.txt; then echo tidy > a.txt; exit 1; fi');
  mkdirSync(join(run.dir, 'node_modules/.bin'));
  symlinkSync('../tidy/cli', join(run.dir, 'node_modules/.bin/tidy'));
  await run.iterate('Add a', 'echo messy > a.txt');
  await run.iterate('Describe a', 'echo a > a.md');
  await run.iterate('Add b', 'echo FORBIDDEN > b.txt');

  const refusal = await run.refused();
  expect(refusal).toMatchObject({ kind: 'hook', iterations: [3], files: ['b.txt'] });
  expect([refusal.text, refusal.output]).toEqual([
    expect.stringContaining('pre-commit'),
    expect.stringMatching(/b\.txt$/),
  ]);
  await run.land({ only: [1, 2] });
  expect([run.subjects(), run.landed('a.txt')]).toEqual([['feat: add a', 'docs: describe a'], 'tidy']);
  expect(run.git('log', '-1', '--format=%b', LANDED)).toBe('Change-Id: I1');
  expect(run.files()).toEqual(['.gitignore', '.husky/pre-commit', 'a.md', 'a.txt', 'app.txt']);
  expect(existsSync(join(run.dir, 'node_modules/tidy/cli'))).toBe(true);
  expect(iterationsOf(await run.land({ verify: false }))).toEqual([[1], [2], [3]]);
});

test('checks run on the result with the ignored files, and only one that never passed is excused', async () => {
  const checks = [
    { name: 'tests', run: '.venv/bin/python && cat local.json node_modules/app/a.txt && ! test -e x.txt -a -e a.txt' },
    { name: 'unfinished', run: 'false' },
  ].map((check) => ({ ...check, timeout: 60_000 }));
  const run = await landable({ '.gitignore': 'node_modules/\n.venv/\nlocal.json\n' }, { checks });
  run.hook('.venv/bin/python', 'true');
  writeFiles(run.dir, { 'local.json': '{}', 'node_modules/other/index.js': '' });
  symlinkSync('..', join(run.dir, 'node_modules/app'));
  await run.iterate('Add a', 'echo a > a.txt');
  expect((await run.refused()).text).toMatch(/"unfinished".*without them too/);

  run.view.baseline.checks = [{ kind: 'check', name: 'unfinished', status: 'failed' }];
  expect((await run.land()).checks).toEqual([
    { name: 'tests', status: 'passed' },
    { name: 'unfinished', status: 'failed' },
  ]);
  run.onMain('echo x > x.txt && git add x.txt && git commit -qm X');
  expect(await run.refused()).toMatchObject({ kind: 'check', iterations: [1], output: '{}a' });
});

test.skipIf(!has('ssh-keygen'))(
  'commits are signed with an ssh key, and unattended a passphrase is never asked for',
  async () => {
    const run = await landable();
    await run.iterate('Add a', 'echo a > a.txt');
    const key = join(run.folder, 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', 'a passphrase', '-f', key]);
    run.sh(`echo "owner@example.com $(cat '${key}.pub')" > '${key}.signers'`);
    const settings = { 'commit.gpgSign': 'true', 'gpg.format': 'ssh', 'user.signingKey': key };
    for (const setting of Object.entries(settings)) run.git('config', ...setting);
    run.hook('../askpass', `touch '${key}.asked'; echo a passphrase`);
    const env = {
      ...process.env,
      SSH_AUTH_SOCK: '',
      SSH_ASKPASS_REQUIRE: 'force',
      SSH_ASKPASS: join(run.folder, 'askpass'),
    };

    expect((await run.refused({ env, unattended: true })).kind).toBe('signing');
    expect(existsSync(`${key}.asked`)).toBe(false);
    await run.land({ env });
    expect(run.git('-c', `gpg.ssh.allowedSignersFile=${key}.signers`, 'log', '-1', '--format=%G?', LANDED)).toBe('G');
  },
);

test.skipIf(!has('gpg'))('unattended, gpg signs with an open key, and opens no pinentry for a locked one', async () => {
  const run = await landable();
  await run.iterate('Add a', 'echo a > a.txt');
  const home = join(run.folder, 'gpg');
  mkdirSync(home, { mode: 0o700 });
  vi.stubEnv('GNUPGHOME', home);
  onTestFinished(() => void spawnSync('gpgconf', ['--homedir', home, '--kill', 'all']));
  run.hook('../pinentry', `touch '${home}/asked'`);
  writeFiles(home, {
    'gpg-agent.conf': `pinentry-program ${run.folder}/pinentry\ndefault-cache-ttl 0\ns2k-count 65536\n`,
  });
  for (const [name, passphrase] of Object.entries({ locked: 'a passphrase', open: '' })) {
    const flags = ['--batch', '--pinentry-mode', 'loopback', '--passphrase', passphrase];
    execFileSync('gpg', [...flags, '--quick-generate-key', `${name}@example.com`, 'ed25519'], { stdio: 'ignore' });
  }
  run.git('config', 'commit.gpgSign', 'true');
  run.git('config', 'user.signingKey', 'locked@example.com');
  expect((await run.refused({ unattended: true })).kind).toBe('signing');
  expect(existsSync(join(home, 'asked'))).toBe(false);

  run.git('config', 'user.signingKey', 'open@example.com');
  await run.land({ unattended: true });
  expect(execFileSync('git', ['-C', run.dir, 'log', '-1', '--format=%G?', LANDED], { encoding: 'utf8' })).toBe('G\n');
});
