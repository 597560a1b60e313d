import axe from 'axe-core';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { findChromium, launchChromium } from '../../../scripts/chromium.mjs';

export const PHONE = { viewport: { width: 390, height: 760 } };

/** A busy machine can take longer to draw than the second that `expect.poll` allows. */
export const eventually = (read) => expect.poll(read, { timeout: 60_000 });

export const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

/** What axe-core finds serious or critical on the page as it stands, in both themes. */
export async function seriousFindings(page) {
  await page.evaluate(axe.source);
  const findings = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
    for (const { id, impact, nodes } of violations)
      if (impact === 'serious' || impact === 'critical')
        findings.push(`${colorScheme}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  }
  return findings;
}

/** Tests that need a browser. */
export function inChromium(title, define) {
  describe.skipIf(!findChromium())(title, () => {
    let browser: Browser;
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());

    /** `complaints` are errors and breaches of the page's policy; `requests` is all that it asked for. */
    define(async function open(url, options = {}) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
      onTestFinished(() => page.close());
      page.setDefaultTimeout(60_000);
      const complaints = [];
      const requests = [];
      page.on('pageerror', (error) => complaints.push(error.message));
      page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
      page.on('request', (request) => requests.push(request.url()));
      await page.goto(url);
      const text = async (selector) => (await page.locator(selector).first().innerText()).replace(/\s+/g, ' ');
      const sees = (selector, words) => page.locator(selector, { hasText: words }).first().waitFor();
      return { page, complaints, requests, text, sees };
    });
  });
}
