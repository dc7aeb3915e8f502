import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { findLauncher } from '../../src/render/launch.js';
import { cli, crawled, scratch } from '../support/run.js';
import { linksTo, redirectTo, serve, times } from '../support/site.js';

const HOSTILE = '</script><img src=x onerror="document.title=1">';

test('the report lists what is wrong, searches, keeps text as text and fits a phone', async () => {
  const outside = await serve({});
  const site = await serve({
    '/': linksTo('/old', '/about', '/hostile', '/script', `${outside.url}dead`, ...times(120, (i) => `/copy/${i}`)),
    '/about': `<title>About</title>${linksTo('/gone')}`,
    '/old': redirectTo('/older'),
    '/older': redirectTo('/gone'),
    '/script': redirectTo('javascript:alert(1)'),
    '/gone': { status: 404 },
    '/hostile': `<title>${HOSTILE.replaceAll('<', '&lt;')}</title>`,
    '*': '<title>Copy</title>',
  });
  const { out } = await crawled({ seeds: [site.url], checkExternal: true, allowPrivate: true });
  const file = scratch('report.html');
  expect((await cli('report', out, '--to', file)).code).toBe(0);

  const browser = await (await findLauncher(undefined)).launch();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 375, height: 700 } });
  const complaints: string[] = [];
  page
    .on('console', (message) => complaints.push(message.text()))
    .on('pageerror', ({ message }) => complaints.push(message));
  await page.goto(pathToFileURL(file).href);
  const linksIn = (title: string) => page.locator('section', { hasText: title }).first().locator('a').allTextContents();

  expect((await linksIn('Broken links (2)')).map((url) => url.replace(site.origin, ''))).toEqual([
    '/gone',
    '/',
    '/about',
    `${outside.url}dead`,
    '/',
  ]);
  expect(await linksIn('Redirect chains')).toEqual(['old', 'older', 'gone', 'script'].map((path) => site.url + path));
  expect(await page.locator('section', { hasText: 'Duplicate bodies (1)' }).locator('td.n').textContent()).toBe('120');

  expect(await page.locator('#pages tr').count()).toBe(50);
  await page.click('#more');
  expect(await page.locator('#pages tr').count()).toBe(128);
  await page.fill('#search', 'ONERROR fetched');
  expect(await page.locator('#pages div').allTextContents()).toEqual([HOSTILE]);
  expect([await page.locator('img, a[href^=javascript]').count(), complaints]).toEqual([0, []]);

  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
});
