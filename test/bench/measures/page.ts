import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writePageFile } from '../../../client/page/file.ts';
import { launchChromium } from '../../../scripts/chromium.mjs';
import { writeNight } from '../../client/page/night.ts';
import { hostedRun, scratchWithHome, serve } from '../../client/page/served.ts';
import { medianOf } from '../samples.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  const iterations = quick ? 30 : 2000;
  const folder = scratchWithHome();
  const run = hostedRun(writeNight(folder, { iterations }).launch);
  const began = performance.now();
  await writePageFile(run, join(folder, 'run.html'));
  const writing = performance.now() - began;
  const { url } = await serve(run);
  const browser = await launchChromium();

  /** From the start of the navigation to the frame after the newest row is there. */
  async function timeDrawing(address) {
    const page = await browser.newPage();
    await page.goto(address);
    await page.waitForSelector(`#iteration-${iterations}`);
    const ms = await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
    );
    await page.close();
    return ms;
  }
  try {
    const saved = await medianOf(5, () => timeDrawing(pathToFileURL(join(folder, 'run.html')).href));
    const first = await timeDrawing(url);
    const live = await medianOf(5, () => timeDrawing(url));
    const row = (what, value, beside) => ({
      label: `Drawing ${what} of ${iterations} iterations`,
      value,
      unit: 'ms',
      atMost: 1000,
      beside: [beside],
    });
    return [
      row('the one-file report', saved, `writing it ${figure(writing, 'ms')}`),
      row('the live page', live, `its first load ${figure(first, 'ms')}`),
    ];
  } finally {
    await browser.close();
  }
}
