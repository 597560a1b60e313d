import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findChromium, launchChromium, NO_CHROMIUM } from '../../../scripts/chromium.mjs';

/** Tests that need a browser. Without one, a single test stands in their place: it says so, and fails in CI. */
export function inChromium(title, define) {
  if (!findChromium()) {
    test(`NOT RUN, for want of a browser: ${title}`, () => {
      process.stderr.write(`\nThe page's browser tests were NOT RUN. ${NO_CHROMIUM}\n`);
      expect(process.env.CI ?? '', NO_CHROMIUM).toMatch(/^(false|0|)$/);
    });
    return;
  }
  describe(title, () => {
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
