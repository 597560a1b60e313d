// Remakes docs/images/page.png from a run of the demo. Build first: npm run build && node scripts/page-screenshot.mjs
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execaNode } from 'execa';
import { launchChromium } from './chromium.mjs';

const CLI = fileURLToPath(new URL('../dist/ouroboros.js', import.meta.url));
const IMAGE = fileURLToPath(new URL('../docs/images/page.png', import.meta.url));
const WIDTH = 1240;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'ouroboros-screenshot-')));
const env = { OUROBOROS_HOME: join(scratch, 'home'), TMPDIR: join(scratch, 'tmp') };
const ouroboros = (args, cwd) => execaNode(CLI, args, { cwd, env });

async function writeDemoPage(file) {
  mkdirSync(env.TMPDIR);
  await ouroboros(['demo']);
  const demo = join(
    env.TMPDIR,
    readdirSync(env.TMPDIR).find((name) => name.startsWith('ouroboros-demo-')),
  );
  await ouroboros(['report', '--html', file], join(demo, readdirSync(demo)[0]));
}

/** From the top of the page to the end of the table. */
async function photograph(file) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 }, locale: 'en-US', timezoneId: 'UTC' });
    await page.goto(pathToFileURL(file).href);
    await page.waitForSelector('.bar');
    const { y, height } = await page.locator('#iterations').boundingBox();
    await page.screenshot({ path: IMAGE, fullPage: true, clip: { x: 0, y: 0, width: WIDTH, height: y + height + 15 } });
  } finally {
    await browser.close();
  }
}

try {
  const file = join(scratch, 'page.html');
  await writeDemoPage(file);
  await photograph(file);
} finally {
  await ouroboros(['down']);
  rmSync(scratch, { recursive: true, force: true });
}
