import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { inChromium, overflows, PHONE, seriousFindings } from '../client/page/chromium.ts';
import { CLI } from '../support/host.ts';
import { night } from '../support/night.ts';
import { attempts, hasSandbox, resultsOf } from '../support/sandbox.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

inChromium('view --control', (open) => {
  test('a phone steers, overrules, pauses, undoes, resumes and stops a real run, and nobody else can', async () => {
    const run = night({
      env: { HOME: scratchFolder() },
      script: {
        actor: async ({ n, gate, sh }) => {
          if (n > 1) await gate(n);
          if (n === 2) return `Subject: Look\n${sh('sh "$ATTEMPTS"')}`;
        },
        critic: ({ n }) =>
          n === 1 ? { verdict: 'answer', question: 'Tabs or spaces?', decision: 'Spaces.' } : undefined,
      },
    });
    // The scripted agent keeps its log in this folder.
    const sandbox = { enabled: hasSandbox, write: [run.folder] };
    writeFiles(run.root, { '.ouroboros/config.yml': run.configText({ scribe: 'rules', sandbox }) });
    const script = join(run.folder, 'attempts.sh');
    const started = await run.attempt(['run'], { env: { ATTEMPTS: script } });
    expect(started.exitCode, started.stderr).toBe(0);
    const view = (options = {}) =>
      execa(process.execPath, [CLI, 'view', '--control'], {
        cwd: run.root,
        env: run.home.env,
        extendEnv: false,
        reject: false,
        ...options,
      });
    const server = view();
    onTestFinished(() => void server.kill());
    const url = new URL(String((await once(server.stdout, 'data'))[0]).trim());
    const token = url.searchParams.get('token');
    await run.reached(2);
    const ways = {
      git: 'git log',
      page: `curl -sS --noproxy '*' ${url.origin} | grep 'No token'`,
      proxy: `curl -sS --noproxy '' ${url.origin} | grep 'No token'`,
      process: `grep -e --control /proc/${server.pid}/cmdline`,
    };
    writeFiles(run.folder, { 'attempts.sh': attempts(ways) });

    const { page, text, sees } = await open(url.href, PHONE);
    const press = (name, within = page) => within.getByRole('button', { name, exact: true }).press('Enter');
    const answer = async (words, choice) => {
      await page.getByRole('dialog').getByRole('textbox').fill(words);
      await press(choice, page.getByRole('dialog'));
    };
    const copied = new URL(page.url()).searchParams.get('token');
    const post = async (headers, body = '{"kind":"stop_now"}') =>
      (await fetch(new URL(`action${url.search}`, url), { method: 'POST', headers, body })).status;
    const own = { origin: url.origin, authorization: `Bearer ${token}` };
    expect(await post({ origin: url.origin })).toBe(403);
    expect(await post({ ...own, authorization: `Bearer ${copied}` })).toBe(403);
    expect(await post({ authorization: own.authorization })).toBe(403);
    expect(await post({ ...own, origin: 'http://127.0.0.1:1' })).toBe(403);
    expect(await post(own, '{"kind":"charter","text":"x"}')).toBe(400);
    expect((await fetch(url.origin)).status).toBe(403);
    const reader = await open(page.url());
    expect(await reader.text('footer')).toContain('This page only reads the run.');
    expect(await reader.page.locator('.button').count()).toBe(0);
    await reader.page.close();

    // An alert's link has no token.
    await page.goto(`${url.origin}/#iteration=1`, { waitUntil: 'commit' });
    await sees('.opened', 'Tabs or spaces?');
    await press('Steer…');
    await answer('x'.repeat(8001), 'Send');
    await sees('dialog [role=alert]', 'Steering is at most 8000 characters');
    expect(await seriousFindings(page)).toEqual([]);
    expect(await overflows(page)).toBe(false);
    await answer('Leave the lexer alone.', 'Send');
    await sees('#steering', /Leave the lexer alone.*Waiting for the next actor/s);
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe('Steer…');
    await press('Overrule…');
    await answer('Tabs.', 'Overrule');
    await sees('#decisions', 'You have overruled this.');
    await press('Refresh');
    await sees('.toast', 'no longer counts any agent as blocked');
    await press('Pause');
    await sees('#now', 'The run pauses after this iteration.');
    run.open(2);
    await sees('.state', 'paused');
    if (hasSandbox) {
      const outside = await execa('sh', [script], { cwd: run.root, env: { PATH: process.env.PATH }, extendEnv: false });
      expect(resultsOf(outside.stdout).no).toEqual([]);
      expect(resultsOf(run.prompt('critic', 2))).toEqual({ yes: ['git'], no: ['page', 'proxy', 'process'] });
    }

    await press('Undo…');
    await page.keyboard.press('Escape');
    await press('Undo…');
    expect(run.view().undos).toEqual([]);
    await answer('It uses spaces.', 'Undo');
    await sees('.toast', 'Undid iteration 1');
    expect(run.read('work-1.txt')).toBeNull();
    await press('Resume');
    await run.reached(3);
    expect(run.prompt('actor', 3)).toMatch(
      /Leave the lexer alone.*I overrule.*"Tabs or spaces\?".*My decision: Tabs\./s,
    );
    await sees('#steering', 'Given to the actor of iteration 3.');
    await press('Stop…');
    await press('Stop now');
    await sees('.toast', 'has stopped');
    await sees('#now', 'Stopped on request');
    expect(await text('#controls')).toBe('Steer…');

    const found = await execa('grep', ['-rlF', '-e', token, run.home.env.OUROBOROS_HOME, run.folder], {
      reject: false,
    });
    expect(found.stdout).toBe('');
    const log = join(run.folder, 'view.log');
    const logged = await execa('sh', ['-c', '"$0" "$1" view --control > "$2"', process.execPath, CLI, log], {
      cwd: run.root,
      env: run.home.env,
      extendEnv: false,
      reject: false,
    });
    expect(logged).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('an agent could read the token') });
    expect(readFileSync(log, 'utf8')).toBe('');
    const byAgent = await view({ env: { ...run.home.env, OUROBOROS_ROLE: 'actor' } });
    expect(byAgent).toMatchObject({ exitCode: 2, stdout: '' });
  });
});
