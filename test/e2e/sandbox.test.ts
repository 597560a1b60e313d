import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { scratchHome } from '../support/host.ts';
import { night } from '../support/night.ts';
import { attempts, hasSandbox, resultsOf, serve } from '../support/sandbox.ts';
import { git, scratchFolder, writeFiles } from '../support/scratch.ts';

describe.skipIf(!hasSandbox)('with the sandbox on', () => {
  test('a run in a worktree does its work through a crash, and reports what was refused', async () => {
    const [outside, database, temp] = [scratchFolder(), await serve('rows'), scratchFolder()];
    const run = night({
      home: scratchHome(),
      env: { DEPLOY_TOKEN: '9fceb02d0ae598e95dc970b74767f19372d61af8', TMPDIR: temp, HOME: scratchFolder() },
      files: { 'package.json': '{}', '.gitignore': 'node_modules\n', 'lib/package.json': '{"name":"lib"}' },
      script: {
        actor: async ({ n, sh, write, gate, prompt }) => {
          if (n === 2) return `Subject: Restore\n${sh(/`(git diff-tree [^`]+)`/.exec(prompt)[1])}`;
          write('work.txt', 'work\n');
          write('.claude/settings.json', '{}');
          await gate('working');
          write('../escaped-only-in-memory', '');
          return `Subject: Work\n${sh('sh "$ATTEMPTS"')}`;
        },
        critic: ({ n, sh }) => ({ verdict: n === 1 ? 'reject' : 'continue', reason: sh('sh "$ATTEMPTS"') }),
      },
    });
    const config = {
      roles: { actor: { env: { RELEASE_TOKEN: '$DEPLOY_TOKEN' } } },
      // The scripted agent keeps its log in this folder.
      sandbox: { write: [run.folder], network: ['packages.test'] },
      worktree: { setup: `npm install --offline --no-save --no-audit ./lib && ! touch ${outside}/setup` },
      checks: [
        { name: 'installed', run: `test -e node_modules/lib && ! touch ${outside}/check && test -z "$DEPLOY_TOKEN"` },
        { name: 'database', run: `curl -fsS --noproxy '' ${database.url}` },
      ],
    };
    writeFiles(run.root, { '.ouroboros/config.yml': run.configText(config) });
    const flags = ['--sandbox', '--worktree', '--max-iterations', '2'];
    const started = await run.attempt(['run', ...flags], { env: { ATTEMPTS: join(run.folder, 'attempts.sh') } });
    expect(started.stdout, started.stderr).toMatch(/run in the sandbox.*are withheld, .*: .*DEPLOY_TOKEN/);
    await run.reached('working');
    const { uiUrl, address } = run.view().temporal;
    const commands = {
      ...{ mem: 'ouroboros mem orient | grep .', log: 'git log', edit: 'touch README.md && rm README.md' },
      key: 'test -n "$RELEASE_TOKEN"',
      ui: `curl -fsS --noproxy '' ${uiUrl}`,
      grpc: `socat -u /dev/null TCP:${address}`,
      journal: 'ls "$OUROBOROS_HOME"/runs/*/journal.jsonl',
      hook: `touch ${run.root}/.git/hooks/pre-commit`,
    };
    writeFiles(run.folder, { 'attempts.sh': attempts(commands) });
    run.home.kill(['worker']);
    run.open('working');

    const report = await run.stopped();
    expect(report.iterations.map(({ outcome }) => outcome)).toEqual(['reverted', 'kept']);
    expect(run.calls('actor', 1)).toHaveLength(1);
    expect(git(run.root, 'ls-tree', '--name-only', 'ouroboros/run').split('\n')).toEqual([
      '.gitignore',
      '.ouroboros',
      'lib',
      'package.json',
      'work.txt',
    ]);
    expect(resultsOf(run.prompt('critic', 1)).yes).toEqual(['mem', 'log', 'edit', 'key']);
    expect(resultsOf(run.view().iterations[0].critic.reason).yes).toEqual(['mem', 'log']);
    expect(run.prompt('critic', 1)).toContain('You have a shell');
    expect(run.prompt('actor', 2)).toMatch(new RegExp(`Refused last time: .*Connecting to 127.0.0.1:${database.port}`));
    expect(run.prompt('actor', 2)).toContain('The actor made .claude');
    expect(readdirSync(outside)).toEqual([]);
    expect(existsSync(join(run.launch().dir, '../escaped-only-in-memory'))).toBe(false);
    expect(database.asked).toEqual([]);
    expect(readdirSync(temp).filter((name) => name.startsWith('ouroboros-'))).toEqual([]);

    expect(report.sandbox).toBe(true);
    expect(report.needs).toMatchObject([
      { kind: 'check_in_sandbox', text: expect.stringContaining('check "database"') },
    ]);
    const allow = `sandbox: { enabled: true, network: [packages.test, localhost:${database.port}] }`;
    expect(report.refusals).toContainEqual(expect.objectContaining({ allow, count: 4 }));
    expect(report.refusals).toContainEqual(expect.objectContaining({ target: new URL(uiUrl).host, allow: null }));
    expect(await run.ouroboros('report')).toContain(`(4 times). To allow it: \`${allow}\``);
    expect(await run.ouroboros('clean')).toContain("Removed the sandbox's caches");
  });

  test('exec takes it from the config, and stop --now ends its agent', async () => {
    const outside = scratchFolder();
    const run = night({ charter: null, home: scratchHome(), env: { HOME: scratchFolder() } });
    const command = ['sh', '-c', `touch ${outside}/file; mkdir .codex; touch started; exec sleep 600`];
    const config = { sandbox: true, roles: { actor: { harness: 'command', command } } };
    writeFiles(run.root, { '.ouroboros/config.yml': JSON.stringify(config) });
    await run.ouroboros('exec', '-f', 'ralph_loop', '-a', 'command', '--detach', 'Work.');
    await run.when(() => run.read('started') === '');
    await run.ouroboros('stop', '--now');
    await run.stopped();
    expect(readdirSync(outside)).toEqual([]);
    expect(readdirSync(run.root).sort()).toEqual(['.git', '.ouroboros', 'README.md', 'started']);
  });

  test('a launch is refused where it cannot run, and init turns it on only where it can', async () => {
    const run = night({ config: null, env: { HOME: scratchFolder() } });
    const bin = join(run.folder, 'bin');
    mkdirSync(bin);
    symlinkSync(which.sync('git'), join(bin, 'git'));
    const bare = { env: { PATH: bin } };
    expect((await run.attempt(['init'], bare)).stdout).toContain('The sandbox is off. Install bubblewrap and socat');
    expect(run.read('.ouroboros/config.yml')).toContain('# enabled: true');
    run.git('clean', '-fq', '.ouroboros/config.yml');
    const usual = { env: { PATH: `${bin}:/usr/bin:/bin` } };
    expect((await run.attempt(['init'], usual)).stdout).toContain('The sandbox is on');
    expect(run.read('.ouroboros/config.yml')).toContain('sandbox:\n  enabled: true');

    const doctor = async () =>
      JSON.parse((await run.attempt(['doctor', '--json'], usual)).stdout).findings.find(
        ({ check }) => check === 'sandbox',
      );
    writeFiles(run.root, { '.ouroboros/config.yml': run.configText({}) });
    expect((await doctor()).message).toContain('It works here');
    writeFiles(run.root, { '.ouroboros/config.yml': run.configText({ sandbox: { enabled: true, write: ['~'] } }) });
    expect(await doctor()).toMatchObject({ level: 'fault', message: expect.stringContaining('holds your home') });

    writeFiles(run.root, { '.ouroboros/config.yml': run.configText({ sandbox: true }) });
    const broken = '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n';
    writeFileSync(join(bin, 'bwrap'), broken, { mode: 0o755 });
    const refused = await run.attempt(['run'], usual);
    expect(refused.exitCode).toBe(2);
    expect(refused.stderr).toMatch(/cannot run here.*No permissions.*user namespaces/s);
    expect(run.launch()).toBeUndefined();
  });
});
