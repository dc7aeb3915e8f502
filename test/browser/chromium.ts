import { join } from 'node:path';
import axe from 'axe-core';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { findChromium } from '../../src/render/find-chromium.js';

/** A folder in which to keep a picture of each screen that is reviewed. */
const { SCREENSHOTS } = process.env;

const ONLY_LOOPBACK = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

const LOOKS = [
  { width: 390, colorScheme: 'dark' },
  { width: 390, colorScheme: 'light' },
  { width: 1280, colorScheme: 'dark' },
  { width: 1280, colorScheme: 'light' },
] as const;

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A tab of its own. The test fails if a script in it throws, or if it asks another origin for anything. */
export async function openTab(url: string, options = {}) {
  browser ??= chromium.launch({
    executablePath: findChromium(undefined, chromium.executablePath()),
    args: [ONLY_LOOPBACK],
  });
  const context = await (await browser).newContext({ reducedMotion: 'reduce', ...options });
  const page = await context.newPage();
  const complaints: string[] = [];
  page.on('pageerror', ({ message }) => complaints.push(message));
  page.on('console', (message) => /Content.Security/.test(message.text()) && complaints.push(message.text()));
  page.on('request', (request) => {
    const isOwn = new URL(request.url()).origin === new URL(url).origin;
    if (!isOwn && !request.isNavigationRequest()) complaints.push(request.url());
  });
  onTestFinished(async () => {
    await context.close();
    expect(complaints).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const shows = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor({ timeout: 60_000 });

export const card = (page: Page, title: string) =>
  page.locator('section', { has: page.getByRole('heading', { name: title, exact: true }) });

export const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

export const follow = (page: Page, name: string) => page.getByRole('link', { name, exact: true }).first().click();

const OVERFLOWING = `[...document.querySelectorAll('html, .card, .tile, pre')]
  .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.textContent.slice(0, 50))`;

/** Wide and on a phone, light and dark: axe-core finds nothing, and nothing is cut off. */
export async function review(page: Page, name: string) {
  await page.evaluate(`${axe.source}; scrollTo(0, 0)`);
  for (const { width, colorScheme } of LOOKS) {
    const look = `${name}-${width}-${colorScheme}`;
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${look}.png`), fullPage: true });
    expect.soft(await page.evaluate(OVERFLOWING), look).toEqual([]);
    // One look at each width and in each scheme is enough for axe-core, which is slow.
    if ((width === 390) !== (colorScheme === 'dark')) continue;
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
    expect
      .soft(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`),
        look,
      )
      .toEqual([]);
  }
}
