// How long the console and the report keep a person waiting on a million pages.
// Usage: tsx bench/console.ts. If the variable MILLION names a folder, the crawl is kept there and used again.
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findChromium } from '../src/render/find-chromium.js';
import { LARGE_PAGES, largeCrawl, withServer } from './speed/crawls.js';
import { emptyFolder, measure, RIPPLECRAWL, table } from './speed/measure.js';

const { name, folder } = await largeCrawl(resolve(process.env.MILLION ?? join(emptyFolder('console'), 'out')));
const browser = await chromium.launch({ executablePath: findChromium(undefined, chromium.executablePath()) });
const page = await browser.newPage();
page.setDefaultTimeout(120_000);
const row = table(`With ${name}`, 'Seconds');

async function time(step: string, act: () => Promise<unknown>, until: string): Promise<void> {
  const began = performance.now();
  await act();
  await page.getByText(until, { exact: true }).first().waitFor();
  row(step, (performance.now() - began) / 1000);
}
const follow = (link: string) => () => page.getByRole('link', { name: link, exact: true }).first().click();
const search = (number: number) => () => page.getByRole('searchbox').fill(`/${number} page`);
const [last, other, listed] = [LARGE_PAGES - 1, LARGE_PAGES - 2, 99_999];

try {
  await withServer(['ui', folder], async (address) => {
    await time('Open the console', () => page.goto(address), 'Levels');
    await time('List the pages', follow('Pages'), 'Show more');
    await time('The first search, for the last page', search(last), `Page ${last}`);
    await time('A later search, for the one before it', search(other), `Page ${other}`);
    await time('Read it, with `why`', follow(`/tree/${LARGE_PAGES}/${other}`), 'Page 0');
    await time('Broken links', follow('Broken links'), 'Redirect chains');
    await time('The audit', follow('Audit'), 'Duplicate titles');
  });

  const report = join(emptyFolder('report'), 'report.html');
  const { wallS, peakMb } = await measure([...RIPPLECRAWL, 'report', folder, '--to', report]);
  row(`Write the report (${Math.round(statSync(report).size / 1e6)} MB, in ${Math.round(peakMb)} MB of memory)`, wallS);
  await time('Open the report', () => page.goto(pathToFileURL(report).href), 'Levels');
  await time('Search the report', search(listed), `Page ${listed}`);
  await time('Search it again', search(listed - 1), `Page ${listed - 1}`);
} finally {
  await browser.close();
}
