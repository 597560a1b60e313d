import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { writeHeartbeat, writeOwner } from '../../../activities/process/turn-folder.ts';
import { turnFolder } from '../../../activities/store/launch.ts';
import { identify } from '../../../activities/store/process-identity.ts';
import { writePageFile } from '../../../client/page/file.ts';
import { localRun } from '../../../client/runs/find.ts';
import { snapshotOf } from '../../../core/journal/snapshot.ts';
import { writeRun } from '../../support/journal.ts';
import { writeFiles } from '../../support/scratch.ts';
import { madeUpRun } from '../../support/watching.ts';
import { eventually, inChromium, overflows, PHONE, seriousFindings } from './chromium.ts';
import { writeNight } from './night.ts';
import { hostedRun, scratchWithHome, serve } from './served.ts';

inChromium("the run's page", (open) => {
  test('the file tells the whole night, and fetches nothing', async () => {
    const folder = scratchWithHome();
    const { launch, rescribe } = writeNight(folder);
    rescribe('It **streams**.\n\n| File | Now |\n|---|--:|\n| bank.csv | 779 ms |', [
      { path: 'docs/chart.svg', caption: 'Import time' },
    ]);
    const url = pathToFileURL(join(folder, 'run.html')).href;
    await writePageFile(localRun(launch), join(folder, 'run.html'));
    const { page, text, sees, complaints, requests } = await open(url);

    expect(await text('h1')).toBe('A fast, strict CSV importer');
    expect(await text('#now')).toContain('Stopped on request');
    expect(await text('#verdict')).toMatch(/continue #5 I read src\/errors.ts/);
    expect(await page.locator('#summary td').allInnerTexts()).toEqual(['bank.csv', '779 ms']);
    expect(await text('#gauges')).toMatch(/2 of 4 criteria.*4 of 5 kept.*of 8h.*5h 39% this run 27%/);
    expect(await text('#criteria')).toContain('The tests pass I read src/tokenizer.ts');
    expect(await text('#problems')).toContain('Shelved: Cached parsed rows');
    expect(await text('#decisions')).toMatch(/too few columns.*Make it an error/);
    await sees('#timeline .wait', '47m');
    const bars = await page.locator('.bar').evaluateAll((all) => all.map((bar) => bar.classList[1]));
    expect(bars).toEqual(['kept', 'kept', 'reverted', 'kept', 'kept']);
    expect(await text('#metric .reading')).toMatch(/^778\.8 now/);
    expect(await page.getByAltText('Import time').evaluate((image) => image.naturalWidth)).toBe(420);

    await page.click('.bar[data-n="3"]');
    await sees('.opened', 'git cherry-pick');
    expect(await text('.opened')).toMatch(/2 of 41 tests failed.*Unit 3 of the night/);
    expect(await text('.diff .added')).toContain('Cached parsed rows in a global map (3)');

    await page.locator('.claims button', { hasText: 'Shelved' }).click();
    await sees('.chosen', 'blocked · cites 1 record');
    expect(await page.locator('.links .lit').evaluate((line) => getComputedStyle(line).strokeDasharray)).not.toBe(
      'none',
    );
    await page.locator('.records button', { hasText: 'r-0002' }).click();
    await sees('.chosen', 'Unit 1 of the night');

    expect(complaints).toEqual([]);
    expect(requests).toEqual([url]);
  });

  test('live updates keep the scroll, the focus and the open rows, and a lost server is announced', async () => {
    const { launch, append } = writeNight(scratchWithHome(), { ending: 'acting' });
    const server = await serve(hostedRun(launch), { host: '127.0.0.1' });
    const { page, text, sees } = await open(server.url);
    expect(await text('#now')).toMatch(/claude\/opus:high.*The actor is on iteration 6/);
    await page.locator('#iteration-2').press('Enter');
    await sees('.files', 'src/quotes.ts');
    await page.locator('#iteration-2').evaluate((button) => button.scrollIntoView());
    const top = async () => (await page.locator('#iteration-2').boundingBox()).y;
    const before = await top();

    const turn = turnFolder(launch, 'k3f9a2/6-actor-1/1');
    mkdirSync(turn, { recursive: true });
    writeOwner(turn, { kind: 'supervised', startedAt: Date.now(), supervisor: identify(process.pid), marker: 'm' });
    writeHeartbeat(turn, { at: Date.now(), progress: { tools: ['Bash npm test'] }, processes: [] });
    append(
      { type: 'iteration_ended', n: 6, outcome: 'held', did: 'Half a parser' },
      { type: 'iteration_started', n: 7 },
    );
    await sees('.tools', 'Bash npm test');
    await page.waitForSelector('#iteration-7');
    expect(await text('#problems')).toContain('Work from 1 iteration is held');
    expect(Math.abs((await top()) - before)).toBeLessThan(2);
    expect(await page.evaluate(() => document.activeElement.id)).toBe('iteration-2');
    expect(await text('.files')).toContain('src/quotes.ts');

    await server.close();
    await sees('[role=status]', /No connection since .*, when the run was running/);
    expect((await page.locator('[role=status]').boundingBox()).y).toBeLessThan(100);
    await eventually(() => page.title()).toBe('night · out of date · Ouroboros');
    expect(await text('#now')).not.toMatch(/Right now|Nothing needs you/i);
    await page.setViewportSize(PHONE.viewport);
    await eventually(() => overflows(page)).toBe(false);
  });

  test("a user's flow says what it runs, which job it waits for, and when it is stuck", async () => {
    const { run, append, host } = madeUpRun({ flow: 'mine', iterations: 1, ending: 'paused' });
    const job = (name) => ({
      id: name,
      name,
      n: 1,
      command: `make ${name}`,
      folder: '/jobs',
      timeoutMs: 3_600_000,
      wait: true,
      startedAt: Date.now(),
    });
    const end = { ending: 'exited', exitCode: 2, ms: 60_000, log: '<b>No rule</b>', outputs: ['out/'], outputCount: 1 };
    append(
      { type: 'control', id: 'r', kind: 'resume' },
      { type: 'flow_adopted', id: 'a' },
      { type: 'iteration_started', n: 2 },
      { type: 'flow_call', n: 2, id: 'c', kind: 'sh', summary: 'npm test' },
    );
    const { page, text, sees } = await open((await serve(run)).url, PHONE);
    expect(await text('#now')).toMatch(/#2 running npm test for .*Its flow decides what follows/);

    append(
      { type: 'job_started', job: job('train') },
      { type: 'job_started', job: job('build') },
      { type: 'job_ended', id: 'build', end },
      { type: 'waiting', reason: 'job', until: Date.now() + 3_600_000 },
    );
    await sees('#now', /Waiting for a job to end: train.*Then round 2 goes on\. At the latest, the wait ends at/);
    await page.locator('#jobs summary').press('Enter');
    expect(await text('#jobs')).toMatch(
      /train has run for .*job logs train --run night.*build exited with code 2 after 1m.*make build wrote out\/.*<b>No rule<\/b>/,
    );
    expect(await overflows(page)).toBe(false);
    expect(await seriousFindings(page)).toEqual([]);

    append({ type: 'flow_stuck', n: 2, problem: 'mine.mjs:3 threw.' });
    await sees('#needs', 'Round 2 is stuck. mine.mjs:3 threw.');
    expect(await text('#now')).toMatch(/Round 2 is stuck The round starts again once its flow is fixed\. Stops/);
    host.down();
    await sees('#jobs', 'train was running when the run was interrupted.');
  });

  test('what an agent wrote stays text', async () => {
    const { launch, checkout, append, rescribe } = writeNight(scratchWithHome(), { iterations: 1 });
    const markup = '</script><img src=x onerror="window.ran=1"><script>window.ran=1</script>';
    const links =
      '[a](javascript:ran=1) [b](<JAVA\tSCRIPT:ran=1>) [c](/update) [docs](https://example.com/) ![d](/d.png)';
    writeFiles(checkout, { 'a.svg': '<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran=1"/>' });
    rescribe(`${markup}\n\n${links} &amp; \u001b[31mred\u202e ${'x'.repeat(300)}\n\n${'>'.repeat(500)} deep`, [
      { path: 'a.svg', caption: markup },
    ]);
    append(
      { type: 'charter', title: markup, mission: markup, criteria: [{ id: 'a', text: markup, met: false }] },
      { type: 'iteration_ended', n: 1, did: markup },
    );
    const { page, text, complaints } = await open((await serve(hostedRun(launch))).url, PHONE);

    for (const place of ['h1', '#summary', '#criteria', 'td.did', 'figcaption']) {
      expect(await text(place), place).toContain(markup);
    }
    expect(await text('#summary')).toContain('a b c docs d & red x');
    expect(await page.locator('a:not([href^="#"])').evaluateAll((all) => all.map(({ href }) => href))).toEqual([
      'https://example.com/',
    ]);
    expect(await page.locator('img').count()).toBe(1);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect(await overflows(page)).toBe(false);
    expect(complaints).toEqual([]);
  });

  test('a keyboard reaches any of 2,000 iterations, of which few are drawn', async () => {
    const { launch } = writeRun({ checkout: scratchWithHome(), iterations: 2000 });
    const { page, text, sees } = await open((await serve(hostedRun(launch))).url);
    await sees('.strip', '2000 of 2000');
    expect(await page.locator('*').count()).toBeLessThan(2500);

    await page.locator('#timeline .chart').focus();
    for (const [key, n] of [
      ['Home', 1],
      ['ArrowRight', 2],
    ]) {
      await page.keyboard.press(key);
      await sees('.caption b', new RegExp(`^#${n}$`));
    }
    await page.keyboard.press('Enter');
    await sees('.opened', 'too few columns');
    expect(await page.evaluate(() => document.activeElement.id)).toBe('iteration-2');

    await page.getByRole('button', { name: 'reverted 182' }).press('Space');
    await page.getByRole('searchbox').fill('cached parsed');
    await sees('#iterations .more', 'Show older (16)');
    expect(await text('.brief')).toMatch(/^1928 reverted reject Cached parsed rows/);
  });

  test('a one-agent loop has rounds and no more, in the theme of the system or the other', async () => {
    const { launch } = writeRun({ checkout: scratchWithHome(), flow: 'ralph', iterations: 3, ending: 'waiting' });
    const { page, text, complaints } = await open((await serve(hostedRun(launch))).url, { colorScheme: 'dark' });
    expect(await text('#now')).toMatch(
      /Waiting for a usage limit to reset Round 4 is tried again at .* \(in 4\dm.*Nothing needs you/,
    );
    expect(await text('#problems')).toContain('claude: usage limit');
    expect(await page.locator('thead th').allInnerTexts()).toEqual(['#', 'What happened', 'Time']);
    expect(await page.locator('#verdict, #criteria, #memory, #metric').count()).toBe(0);

    const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
    expect(await red()).toBeLessThan(40);
    await page.getByRole('button', { name: 'Switch between light and dark' }).click();
    expect(await red()).toBeGreaterThan(220);
    await page.reload();
    expect(await red()).toBeGreaterThan(220);
    expect(complaints).toEqual([]);
  });

  test("another machine's run shows its snapshot on a phone, and says what is only over there", async () => {
    const { launch } = writeRun({ checkout: scratchWithHome(), iterations: 30 });
    const view = snapshotOf((await localRun(launch).read()).view);
    const { url } = await serve({ launch: null, read: async () => ({ view, status: 'interrupted' }) });
    const { page, text, sees } = await open(url, PHONE);
    expect(await text('#needs')).toContain('ouroboros resume night');
    expect(await text('#gauges')).toContain('30 finished');
    expect(await text('#iterations')).toContain('A snapshot leaves out the 20 before these.');
    expect(await text('#memory')).toContain('The repository is on laptop.');
    await page.click('#iteration-30');
    await sees('.opened .wide', 'The repository is on laptop.');
    expect(await overflows(page)).toBe(false);
  });
});
