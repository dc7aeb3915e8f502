import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { cli, crawled, scratch } from '../support/run.js';
import { linksTo, plainText, serve } from '../support/site.js';
import { card, follow, openTab, press, review, shows } from './chromium.js';
import { article, FAMILY, HOSTILE, serveFlawedSite } from './flawed-site.js';

async function openReport(out: string, options = {}) {
  const file = scratch('report.html');
  expect((await cli('report', out, '--to', file)).code).toBe(0);
  return openTab(pathToFileURL(file).href, options);
}

const words = (texts: string[]) => texts.map((text) => text.replace(/\s+/g, ' ').trim());

test('the report names each link to mend, and shows where redirects end', async () => {
  const site = await serveFlawedSite();
  const page = await openReport((await crawled({ seeds: [site.url], checkExternal: true, allowPrivate: true })).out);
  const rowsOf = async (title: string) => words(await card(page, title).locator('tbody tr').allInnerTexts());

  const broken = await rowsOf('Broken links');
  expect(broken[0]).toMatch(/^\/gone HTTP 404.* links to \/old 301 \/older 302 .*\/about Our history$/);
  expect(broken.filter((row) => row.startsWith('http:')).map((row) => row.split(' ')[0])).toEqual([
    site.deadOutsideUrl,
  ]);
  expect(await rowsOf('Redirect chains')).toEqual(
    expect.arrayContaining(['/old 301 /older 302 /gone 404 Dead end', expect.stringMatching(/^\/loop 302 .* Loop$/)]),
  );

  const copies = card(page, 'Duplicate bodies');
  await copies.getByText('9 of the 119 others').click();
  expect(await copies.locator('details a:visible').count()).toBe(9);
  expect(await card(page, 'Largest pages').innerText()).not.toContain(' 0 kB');
  await review(page, 'report');
});

test("the report's search finds what people type, keeps text as text, and works by keyboard", async () => {
  const site = await serveFlawedSite();
  const page = await openReport((await crawled({ seeds: [site.url] })).out);
  const rows = card(page, 'Pages').locator('tbody tr');
  async function search(text: string) {
    await page.getByRole('searchbox').fill(text);
    return words(await rows.locator('td:first-child').allInnerTexts());
  }

  await press(page, 'Show more');
  await expect.poll(() => page.evaluate('document.activeElement.sectionRowIndex')).toBe(50);
  await page.reload();
  await page.keyboard.press('Tab');
  expect(await page.evaluate('document.activeElement.type')).toBe('search');

  expect(await search('CAFÉ')).toEqual(['/café Coffee']);
  expect(await search('новости')).toEqual(['/новости News']);
  expect(await search('onerror fetched')).toEqual([`/hostile ${HOSTILE}`]);
  expect(await page.locator('img, a[href^=javascript]').count()).toBe(0);
  expect((await search('/long'))[0]).toMatch(new RegExp(`Long (?:${FAMILY})*…$`));
  await search('/rtl');
  expect(await rows.locator('.quoted :dir(rtl)').count()).toBe(1);

  await follow(page, '/rtl');
  await page.goBack();
  await expect
    .poll(async () => [await page.getByRole('searchbox').inputValue(), await rows.count()])
    .toEqual(['/rtl', 1]);
});

test.each([
  ['a page limit', { maxPages: 1 }, '', '--resume --max-pages 2'],
  ['a depth limit', { maxDepth: 0 }, '', '--resume --max-depth 1'],
  ['robots.txt', {}, 'Disallow: /', '--ignore-robots'],
])('a report says at its top what %s kept from it, even with scripts off', async (_, options, rule, advice) => {
  const site = await serve({ '/robots.txt': plainText(`User-agent: *\n${rule}`), '*': linksTo('/a', '/b') });
  const { out } = await crawled({ seeds: [site.url], ...options });
  const page = await openReport(out, { javaScriptEnabled: false });
  expect(await card(page, 'What was not seen').innerText()).toContain(advice);
  expect(await page.locator('.meta .badge').innerText()).not.toBe('Finished');
});

test('a report shows what changed, and the host that the crawl gave up on', async () => {
  const away = await serve({ '/': article('Away', 'Here today.') });
  const site = await serve({
    '/': linksTo('/prices', '/old'),
    '/prices': article('Prices', '12 euros'),
    '/old': 'Old',
  });
  const first = await crawled({ seeds: [site.url, away.url] });
  Object.assign(site.routes, {
    '/': linksTo('/prices', '/new'),
    '/prices': article('Prices', '14 euros'),
    '/new': 'New',
  });
  away.close();
  const page = await openReport((await crawled({ since: first.out, maxWait: '1s' })).out);

  const prices = card(page, 'Changes').locator('tr', { hasText: '/prices' });
  await prices.getByText('Diff').click();
  await shows(page, '+14 euros');
  expect(words(await card(page, 'Changes').locator('tbody tr').allInnerTexts())).toEqual(
    expect.arrayContaining(['added /new', 'removed /old']),
  );
  expect(await card(page, 'What was not seen').innerText()).toContain('gave up on 1 host');
  expect(await card(page, 'Hosts').innerText()).toContain('Given up It is unreachable');
  await review(page, 'report-changes');
});

test('the report of a damaged crawl shows what is left, and names the file', async () => {
  const site = await serve({ '/': linksTo('/a'), '/a': linksTo('/b'), '/b': 'Last' });
  const { out } = await crawled({ seeds: [site.url] });
  const segments = readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl.gz'));
  const lost = segments.findLast((name) => gunzipSync(readFileSync(join(out, name))).includes('/b"')) ?? '';
  truncateSync(join(out, lost));
  const file = scratch('report.html');
  expect(await cli('report', out, '--to', file)).toMatchObject({ code: 1, stderr: expect.stringContaining(lost) });
  const page = await openTab(pathToFileURL(file).href);
  expect(await card(page, 'The crawl is damaged').innerText()).toContain(lost);
});

test('after a resume, the report gives the time of all runs', async () => {
  const site = await serve({ '/': { body: linksTo('/a'), delayMs: 1500 }, '/a': 'Quick' });
  const { out } = await crawled({ seeds: [site.url], maxPages: 1 });
  await crawled({ out, resume: true, maxPages: 2 });
  const [, seconds] = /([\d.]+) s/.exec(await (await openReport(out)).locator('.meta').innerText()) ?? [];
  expect(Number(seconds)).toBeGreaterThanOrEqual(1.5);
});
