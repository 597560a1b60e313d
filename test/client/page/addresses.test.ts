import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { writePageFile } from '../../../client/page/file.ts';
import { git } from '../../support/scratch.ts';
import { eventually, inChromium, overflows, PHONE, seriousFindings } from './chromium.ts';
import { writeNight } from './night.ts';
import { hostedRun, scratchWithHome, serve } from './served.ts';

async function saved(run, folder) {
  await writePageFile(run, join(folder, 'run.html'));
  return pathToFileURL(join(folder, 'run.html')).href;
}

const focused = (page) => eventually(() => page.evaluate(() => document.activeElement.id));
const numbers = (page) => eventually(() => page.locator('.brief .opens').allInnerTexts());

inChromium('finding your way on the page', (open) => {
  test.each([
    ['live', async (run) => (await serve(run)).url],
    ['saved', saved],
  ])('on the %s page every place has an address, and search finds what a row leaves out', async (_, urlOf) => {
    const folder = scratchWithHome();
    const { launch, checkout, rescribe } = writeNight(folder, { iterations: 32 });
    rescribe('The cache was a dead end [rec: r-0004], unlike r-9999.');
    const url = await urlOf(hostedRun(launch), folder);
    const { page, text, sees, complaints } = await open(`${url}#iteration=3`);
    await sees('.opened', 'git cherry-pick');
    await focused(page).toBe('iteration-3');

    expect(await page.locator('#summary a').allInnerTexts()).toEqual(['r-0004']);
    await page.click('#summary a');
    await sees('#chosen', 'Unit 3 of the night');
    expect(page.url()).toBe(`${url}#record=r-0004`);
    await page.locator('.claims button', { hasText: 'Shelved' }).click();
    await page.reload();
    await sees('#chosen', 'blocked · cites 1 record');
    await focused(page).toBe('chosen');
    await page.goBack();
    await sees('#chosen', 'Unit 3 of the night');
    await page.goBack();
    await focused(page).toBe('iteration-3');
    expect(await page.locator('#chosen').count()).toBe(0);

    const hash = git(checkout, 'rev-parse', '--short', 'HEAD~1');
    for (const [words, found] of [
      ['#3', ['3']],
      ['not done yet', ['27', '4']],
      ['too few columns', ['19', '2']],
      ['Dead end: cached', ['3']],
      ['dialect.ts reverted', []],
      ['test/stream.ts reverted', ['25']],
      [hash, ['31']],
    ]) {
      await page.getByRole('searchbox').fill(words);
      await numbers(page).toEqual(found);
    }
    expect(await text('.excerpt')).toContain(hash);
    await page.reload();
    await numbers(page).toEqual(['31']);
    await page.goBack();
    await sees('.opened', 'git cherry-pick');

    await page.goto(`${url}#search=ouroboros%20run`);
    await page.locator('.matches a').last().click();
    await sees('#chosen', 'r-0001');
    await page.goto(`${url}#iteration=99&record=r-9999`);
    await sees('#iterations', 'This page has no iteration 99.');
    await sees('#chosen', 'The memory has no r-9999.');
    await page.goto(url);
    await page.getByRole('button', { name: 'Show older (22)' }).press('Enter');
    await focused(page).toBe('iteration-22');
    expect(complaints).toEqual([]);
  });

  test('the file prints whole in dark ink, reads with scripts off, and suits a phone and a screen reader', async () => {
    const folder = scratchWithHome();
    const { launch, append } = writeNight(folder, { iterations: 24, ending: 'acting' });
    const metric = { id: 'bench', values: [90_000] };
    append(
      { type: 'checked', n: 14, baseline: false, checks: [], metric },
      { type: 'control', id: 's', kind: 'steer', text: 'Leave the parser alone.' },
      ...[5, 6, 7].map((n) => ({ type: 'notice', kind: 'bad_answer', n, text: 'The answer was not JSON.' })),
    );
    const url = await saved(hostedRun(launch), folder);

    const plain = await open(url, { javaScriptEnabled: false });
    expect(await plain.text('main')).toMatch(
      /CSV importer The actor is on iteration 25.*2 of 4 criteria met.*streams its input/,
    );
    expect(await plain.text('#plain-iterations')).toContain('3, reverted: Cached parsed rows');

    const { page, text, sees } = await open(`${url}#iteration=25,3&record=r-0004`, PHONE);
    await sees('.opened', 'had not ended when last seen');
    expect(await text('[role=status]')).toContain('while the run was running. This file does not update.');
    expect(await text('#steering')).toContain('Leave the parser alone. Waiting for the next actor.');
    expect(await text('#decisions')).not.toContain('JSON');
    expect(await text('#notes')).toContain('The answer was not JSON. 3 times in all.');
    expect(await text('#metric')).toContain('Off the scale, and drawn at its edge: #14 (90000)');
    expect(await overflows(page)).toBe(false);
    expect(await seriousFindings(page)).toEqual([]);
    await page.locator('#metric svg a[href="#iteration=8"]').click();
    await focused(page).toBe('iteration-8');

    await page.emulateMedia({ colorScheme: 'light' });
    await page.getByRole('button', { name: 'Switch between light and dark' }).click();
    await page.emulateMedia({ media: 'print' });
    await eventually(() => page.locator('.brief').count()).toBe(25);
    expect(await page.locator('.bar').count()).toBe(25);
    expect(await page.locator('.records li').count()).toBe(25);
    const isCut = (all) => all.some(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
    expect(await page.locator('.graph .clip').evaluateAll(isCut)).toBe(false);
    expect(await page.evaluate(() => getComputedStyle(document.body).color)).toBe('rgb(0, 0, 0)');
    const right = await page
      .locator('.chart svg')
      .evaluateAll((all) => all.map((svg) => svg.getBoundingClientRect().right));
    expect(Math.max(...right)).toBeLessThanOrEqual(PHONE.viewport.width);
    // With a row open, the columns still fill a sheet.
    await page.setViewportSize({ width: 690, height: 1000 });
    const end = (selector) => page.locator(selector).evaluate((each) => each.getBoundingClientRect().right);
    expect(await end('thead .record')).toBeCloseTo(await end('.rows'), -1);
  });
});
