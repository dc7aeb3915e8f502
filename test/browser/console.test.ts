import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startEmulatedStack } from '../rig/emulated-stack.js';
import { StackTime } from '../rig/time.js';
import { crawled, jsonLines, scratch, startCli } from '../support/run.js';
import { linksTo, serve, times } from '../support/site.js';
import { card, follow, openTab, press, review, shows } from './chromium.js';
import { article, HOSTILE, serveFlawedSite } from './flawed-site.js';

async function launch(args: (string | number)[], env = {}) {
  const server = startCli(args, { env: { ...process.env, ...env } });
  const url = await vi.waitUntil(
    () => server.output.stdout.trim() || (server.child.exitCode && server.output.stderr),
    60_000,
  );
  return { ...server, url: String(url) };
}

const launchServe = (out = scratch(), port = '0', env = {}) =>
  launch(['serve', '--port', port, '--out', out, '--allow-private'], env);

async function startCrawl(page: Page, fields: Record<string, string>) {
  await follow(page, 'New crawl');
  await page.getByText('All other options').click();
  for (const [name, value] of Object.entries(fields)) await page.getByLabel(name, { exact: true }).fill(value);
  await press(page, 'Start the crawl');
}

async function download(page: Page, format: string) {
  await follow(page, 'Export');
  await page.getByRole('radio', { name: new RegExp(`^${format}`) }).check();
  const [file] = await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
  const path = scratch(file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

test('a crawl is started from the form, searched, read, exported and deleted', async () => {
  const site = await serveFlawedSite();
  const page = await openTab((await launchServe()).url);
  await shows(page, 'No crawls yet');
  await review(page, 'empty');

  await startCrawl(page, { Seeds: site.url, 'Max wait': 'soon' });
  await shows(page, 'a duration is a number with a unit');
  await review(page, 'form');
  await page.getByLabel('Max wait').fill('');
  await page.getByLabel('Labels').fill('team=docs');
  await press(page, 'Start the crawl');
  await shows(page, 'Finished');
  await shows(page, 'team=docs');
  await page.locator('.tile', { hasText: 'Broken links' }).waitFor();
  await review(page, 'overview');

  await follow(page, 'http-status');
  await expect.poll(() => page.locator('tbody a').allInnerTexts()).toEqual(['/gone']);
  await follow(page, 'Pages');
  await press(page, 'Show more');
  await expect.poll(() => page.evaluate('document.activeElement.sectionRowIndex')).toBe(50);
  await page.keyboard.press('/');
  await page.keyboard.type('café');
  await expect.poll(() => page.locator('tbody a').allInnerTexts()).toEqual(['/café']);
  await follow(page, '/café');
  await shows(page, '# Coffee');
  await page.goBack();
  await expect.poll(() => page.getByRole('searchbox').inputValue()).toBe('café');

  await page.getByRole('searchbox').fill('/o');
  await shows(page, '/older');
  await review(page, 'pages');
  await page.getByRole('searchbox').fill('onerror');
  await follow(page, '/hostile');
  await card(page, 'Markdown').locator('pre').waitFor();
  const shared = await openTab(page.url());
  await expect
    .poll(() => card(shared, 'Why').locator('li').allInnerTexts())
    .toEqual([`${site.url}\nPage`, `/hostile\n${HOSTILE}`]);
  expect([await shared.locator('img, iframe').count(), site.count('/ran'), site.count('/pixel.png')]).toEqual([
    0, 0, 0,
  ]);
  await review(shared, 'page');

  await follow(page, 'Broken links');
  await shows(page, 'Our history');
  await review(page, 'links');
  await follow(page, 'Audit');
  await shows(page, 'Duplicate titles');
  await review(page, 'audit');

  expect(jsonLines(readFileSync(await download(page, 'JSON Lines'), 'utf8'))).toContainEqual(
    expect.objectContaining({ title: 'Coffee' }),
  );
  await review(page, 'export');
  expect(readFileSync(await download(page, 'Report'), 'utf8')).toContain('Our history');

  await press(page, 'Delete');
  await review(page, 'delete');
  await press(page, 'Delete for good');
  await shows(page, 'No crawls yet');
});

test('a crawl is watched live, stopped and resumed, and the console outlasts a kill of serve', async () => {
  const slow = { body: '<title>Slow</title>', delayMs: 100 };
  const site = await serve({ '/': linksTo(...times(5000, (i) => `/${i}`)), '*': slow });
  const out = scratch();
  const first = await launchServe(out);
  const page = await openTab(first.url);
  await startCrawl(page, { Seeds: site.url });
  await shows(page, 'Running at depth 1');
  await shows(page, /Peak: \d/);
  await review(page, 'live');

  await press(page, 'Stop');
  await shows(page, 'A resume goes on from there');
  await review(page, 'stopped');
  await press(page, 'Resume');
  await shows(page, 'Running at depth 1');

  first.child.kill('SIGKILL');
  await shows(page, 'Cut off');
  await review(page, 'cut-off');
  slow.delayMs = 0;
  await launchServe(out, new URL(first.url).port);
  await shows(page, 'Finished');
  await follow(page, 'Crawls');
  await shows(page, '5,001');
  await review(page, 'list');
});

test('a repeat shows what has changed, and the host that it waits for', async () => {
  const site = await serve({ '/': linksTo('/prices'), '/prices': article('Prices', '12 euros') });
  const page = await openTab((await launchServe()).url);
  await startCrawl(page, { Seeds: site.url });
  await shows(page, 'Finished');

  site.routes['/prices'] = article('Prices', '14 euros');
  await press(page, 'Repeat');
  await follow(page, 'Changes');
  await shows(page, 'Finished');
  await page.getByText('Diff').click();
  await shows(page, '+14 euros');
  await review(page, 'changes');

  site.close();
  await press(page, 'Repeat');
  await shows(page, /Waiting It is unreachable/);
  await review(page, 'waiting');
});

test("ui opens a crawl's folder only with its token, and resumes and repeats the crawl", async () => {
  const site = await serve({ '/': linksTo('/a', '/b'), '*': article('Text', 'Old') });
  const { out } = await crawled({ seeds: [site.url], maxPages: 1 });
  const { url } = await launch(['ui', out]);
  const [address = '', token = ''] = url.split('#token=');

  const stranger = await openTab(address);
  await shows(stranger, 'This console needs its token');
  await review(stranger, 'token');
  await stranger.getByLabel('Token').fill(token);
  await press(stranger, 'Open the console');
  await shows(stranger, `--out ${out} --resume --max-pages 2`);

  const page = await openTab(url);
  await follow(page, 'Resume with…');
  expect(page.url()).not.toContain(token);
  await page.getByLabel('Max pages', { exact: true }).fill('10');
  await press(page, 'Resume the crawl');
  await shows(page, /^Finished$/);

  site.routes['/a'] = article('Text', 'New');
  await press(page, 'Repeat');
  await follow(page, 'Changes');
  await shows(page, '/a');
});

test('another web page cannot call serve, though it may link to the console', async () => {
  const { url } = await launchServe();
  const target = await serve({});
  const other = await serve({
    '/': `<a href="${url}">Console</a><script>
      fetch('${url}/crawls', { method: 'POST', mode: 'no-cors', body: '{"seeds": ["${target.url}"]}' })
        .finally(() => document.body.append('Sent'))</script>`,
  });
  const page = await openTab(url);
  await page.goto(other.url);
  await shows(page, 'Sent');
  await follow(page, 'Console');
  await shows(page, 'No crawls yet');
});

test('ui --api drives a stack, and its report has the cost', async () => {
  const stack = await startEmulatedStack({}, new StackTime());
  onTestFinished(stack.close);
  const site = await serveFlawedSite();
  const page = await openTab((await launch(['ui', '--api', stack.apiUrl])).url);
  await startCrawl(page, { Seeds: site.url });
  await shows(page, 'Finished');
  await shows(page, 'DynamoDB write units');
  await review(page, 'stack');

  await follow(page, 'Pages');
  await page.getByRole('searchbox').fill('café coffee');
  await follow(page, '/café');
  await shows(page, '# Coffee');
  await follow(page, 'Broken links');
  await shows(page, 'Our history');
  expect(readFileSync(await download(page, 'llms-full'), 'utf8')).toContain('A lamp costs 12 euros.');

  const report = await openTab(pathToFileURL(await download(page, 'Report')).href);
  expect(await report.locator('.tile', { hasText: 'Estimated cost' }).innerText()).toMatch(/\$0\.\d*[1-9]/);
  await shows(report, 'Our history');
});
