// How long the console and the report keep a person waiting on a large crawl.
// Usage: tsx bench/console.ts [PAGES] [FOLDER]. A crawl that is in FOLDER already is used again.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findProgram } from '../src/render/launch.js';
import { withGenerated } from './speed/generated.js';
import { emptyFolder, measure, RIPPLECRAWL, table } from './speed/measure.js';

const [pagesText = '1000000', folder = join(emptyFolder('console'), 'out')] = process.argv.slice(2);
const [pages, out] = [Number(pagesText), resolve(folder)];

if (!existsSync(out)) {
  await withGenerated(1, async (originOf) => {
    const flags = ['--out', out, '--ceiling', String(2 * pages), '--host-concurrency', '32'];
    await measure([...RIPPLECRAWL, 'crawl', `${originOf(0)}/tree/${pages}/0`, ...flags]);
  });
}

const [node = '', bin = ''] = RIPPLECRAWL;
const ui = spawn(node, [bin, 'ui', out], { stdio: ['ignore', 'pipe', 'ignore'] });
const browser = await chromium.launch({ executablePath: findProgram(undefined, chromium.executablePath()) });
try {
  const address = String((await once(ui.stdout, 'data'))[0]).trim();
  const page = await browser.newPage();
  page.setDefaultTimeout(600_000);
  const row = table(`With ${pages.toLocaleString('en')} pages`, 'Seconds');
  async function time(name: string, act: () => Promise<unknown>, until: string): Promise<void> {
    const began = performance.now();
    await act();
    await page.getByText(until, { exact: true }).first().waitFor();
    row(name, (performance.now() - began) / 1000);
  }
  const follow = (name: string) => () => page.getByRole('link', { name, exact: true }).first().click();
  const search = (number: number) => () => page.getByRole('searchbox').fill(`/${number} page`);
  const [last, other, listed] = [pages - 1, pages - 2, Math.min(pages, 200_000) - 1];

  await time('Open the console', () => page.goto(address), 'Levels');
  await time('List the pages', follow('Pages'), 'Page 0');
  await time('Find the last page', search(last), `Page ${last}`);
  await time('Find the one before it', search(other), `Page ${other}`);
  await time('Read it, with `why`', follow(`/tree/${pages}/${other}`), 'Page 0');
  await time('Broken links', follow('Broken links'), 'Redirect chains');
  await time('The audit, after those', follow('Audit'), 'Duplicate titles');

  const report = join(emptyFolder('report'), 'report.html');
  const { wallS, peakMb } = await measure([...RIPPLECRAWL, 'report', out, '--to', report]);
  row(`Write the report (${Math.round(statSync(report).size / 1e6)} MB, in ${Math.round(peakMb)} MB of memory)`, wallS);
  await time('Open the report', () => page.goto(pathToFileURL(report).href), 'Levels');
  await time('Search the report', search(listed), `Page ${listed}`);
  await time('Search it again', search(listed - 1), `Page ${listed - 1}`);
} finally {
  ui.kill();
  await browser.close();
}
