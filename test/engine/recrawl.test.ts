import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, openCrawl } from '../../src/index.js';
import { Folder, FolderSource } from '../../src/local/folder.js';
import { batchesOf } from '../../src/results/source.js';
import { cli, crawled, pathOf, resultsIn, scratch, scratchFile } from '../support/run.js';
import { type Route, redirectTo, serve, times } from '../support/site.js';

const article = (text: string, ...links: string[]) =>
  `<title>Bees</title><main><p>${text}</p>${links.map((link) => `<a href="${link}">more</a>`).join('')}</main>`;

/** Answers 304 while the page is as it was. */
const tagged = (body: string): Route => {
  const etag = `"${Buffer.from(body).toString('base64')}"`;
  return ({ headers }) => (headers['if-none-match'] === etag ? { status: 304 } : { headers: { etag }, body });
};

async function changesIn(out: string) {
  const folder = Folder.open(out);
  const changes = {};
  for await (const entries of batchesOf(new FolderSource(folder), { unlinked: true })) {
    for (const { request, result } of entries) changes[pathOf(request)] = result?.change;
  }
  await folder.close();
  return changes;
}

const apiary = () =>
  serve({
    '/': tagged(article('Home', '/hives', '/honey', '/wax')),
    '/hives': tagged(article('Hives', '/queens')),
    '/queens': tagged(article('Queens')),
    '/honey': tagged(article('Honey')),
    '/wax': tagged(article('Wax')),
  });

test('each kind of change is told, and the new crawl stands alone', async () => {
  const site = await apiary();
  const first = await crawled({ seeds: [site.url] });
  site.routes['/'] = tagged(article('Home', '/hives', '/honey', '/mead'));
  site.routes['/honey'] = redirectTo('/mead');
  site.routes['/mead'] = article('Mead');
  const { out, at, status } = await crawled({ since: first.out });
  rmSync(first.out, { recursive: true });
  expect(await changesIn(out)).toEqual({
    '/': 'changed',
    '/hives': 'unchanged',
    '/queens': 'unchanged',
    '/honey': 'removed',
    '/mead': 'added',
    '/wax': 'removed',
  });
  expect(status.changes).toEqual({ added: 1, changed: 1, unchanged: 2, removed: 2, unknown: 0 });
  expect([at('/queens').status, at('/queens').text]).toEqual([200, 'Queens']);
  expect(() => at('/wax')).toThrow();
  expect((await crawled({ out, resume: true })).status.changes).toEqual(status.changes);
});

test.each([
  ['a failure', { maxAttempts: 1 }, { '/hives': { status: 500 } }],
  ['a refusal', {}, { '/hives': { status: 403 } }],
  ['a depth limit', { maxDepth: 1 }, {}],
  ['a page limit', { maxPages: 1 }, {}],
  ['a host limit', { maxPagesPerHost: 1 }, {}],
  ['a new page that fails', { maxAttempts: 1 }, { '/': article('Home', '/index'), '/index': { status: 500 } }],
])('%s removes nothing, and the next crawl still has every copy', async (_, options, routes) => {
  const site = await apiary();
  const whole = { ...site.routes };
  const first = await crawled({ seeds: [site.url] });
  Object.assign(site.routes, routes);
  const second = await crawled({ since: first.out, ...options });
  expect(second.status.changes?.removed).toBe(0);
  expect(second.at('/queens').text).toBe('Queens');
  Object.assign(site.routes, whole);
  const third = await crawled({ since: second.out, maxDepth: 9, maxPages: 99, maxPagesPerHost: 99 });
  expect(await changesIn(third.out)).toMatchObject({
    '/hives': 'unchanged',
    '/queens': 'unchanged',
    '/wax': 'unchanged',
  });
});

test('a host that stays away keeps its pages as unknown, and the crawl finishes', async () => {
  const site = await apiary();
  const { out } = await crawled({ seeds: [site.url] });
  site.close();
  const { status, at } = await crawled({ since: out, maxWait: '0s' });
  expect(status).toMatchObject({ state: 'finished', changes: { unknown: 5, removed: 0 }, waits: [{ givenUp: true }] });
  expect(at('/queens').text).toBe('Queens');
});

test('a home page that has become a login form stops a refresh, and the folder stays as it was until it is resumed', async () => {
  let isIn = true;
  const names = times(20, (i) => `/${'abcdefghijklmnopqrst'[i]}`);
  const site = await serve({ '*': ({ path }) => (isIn ? article(path.slice(1), ...names) : '<input type=password>') });
  const night = { seeds: [site.url], out: scratch(), refresh: true, headers: { cookie: 'sid=1' }, maxWait: '0s' };
  await crawl(night);
  isIn = false;
  expect(await crawl(night)).toMatchObject({ reason: 'logged-out', changes: { removed: 0, changed: 0 } });
  expect((await resultsIn(night.out)).fetched).toHaveLength(21);
  isIn = true;
  expect(await crawl(night)).toMatchObject({ reason: 'complete', changes: { unchanged: 21, removed: 0 } });
  expect(readdirSync(night.out).filter((name) => !name.includes('.mdb'))).toEqual(['ripplecrawl-2']);
});

test('the control page of a recrawl is not downloaded again', async () => {
  const site = await apiary();
  const { out } = await crawled({ seeds: [site.url] });
  site.controls.length = 0;
  site.routes['/queens'] = article('Queens, marked');
  await crawled({ since: out, hostConcurrency: 1 });
  expect(site.controls.map(({ headers }) => 'if-none-match' in headers)).toEqual([true]);
});

test('a block page in place of the very last page is no change', async () => {
  const site = await apiary();
  const { out } = await crawled({ seeds: [site.url] });
  let isBlocked = false;
  for (const [path, route] of Object.entries(site.routes)) {
    site.routes[path] = () => {
      isBlocked ||= path === '/queens';
      return isBlocked ? 'We are checking your browser' : route;
    };
  }
  const { status } = await crawled({ since: out, hostConcurrency: 1, maxWait: '0s' });
  expect(status).toMatchObject({ reason: 'blocked', changes: { changed: 0 } });
});

test.each([
  ['its new home page', '/', { reason: 'complete', changes: { added: 3, removed: 20 } }],
  ['some other page', '/sorry', { reason: 'blocked', changes: { removed: 0 } }],
])('a site that was rebuilt sends its old URLs to %s', async (_, target, expected) => {
  const names = times(20, (i) => `/${'abcdefghijklmnopqrst'[i]}`);
  const site = await serve({ '*': ({ path }) => article(path.slice(1), ...names) });
  const { out } = await crawled({ seeds: [site.url] });
  for (const name of ['hives', 'honey', 'wax']) site.routes[`/${name}`] = article(name);
  Object.assign(site.routes, { '/': article('New', '/hives', '/honey', '/wax'), '*': redirectTo(target) });
  expect((await crawled({ since: out, maxWait: '0s' })).status).toMatchObject(expected);
});

test('a finished refresh that is resumed compares with the copies that it kept', async () => {
  const site = await apiary();
  const { out } = await crawled({ seeds: [site.url] });
  await crawl({ out, refresh: true, maxPages: 1 });
  site.routes['/honey'] = article('Honey, dearer');
  site.routes['/hives'] = article('Hives');
  await crawl({ out, resume: true, maxPages: 99 });
  expect(await changesIn(out)).toMatchObject({
    '/': 'unchanged',
    '/honey': 'changed',
    '/wax': 'unchanged',
    '/queens': 'removed',
  });
});

test('with maxAge a page is asked for only once its last confirmation is that old', async () => {
  const site = await apiary();
  const first = await crawled({ seeds: [site.url] });
  const second = await crawled({ since: first.out, maxAge: '1h' });
  expect([second.fetched.length, site.pageHits().length]).toEqual([5, 5]);
  await crawled({ since: second.out, maxAge: '1ms' });
  expect(site.pageHits()).toHaveLength(10);
});

test('with maxAge the pages whose copies are damaged are fetched at the pace of their host', async () => {
  const site = await serve({
    '/': article('Home', '/a', '/b', '/c', '/d'),
    '*': { body: article('Leaf'), delayMs: 20 },
  });
  const { out } = await crawled({ seeds: [site.url], hostConcurrency: 1 });
  const segments = join(out, 'ripplecrawl/segments/000');
  for (const name of readdirSync(segments)) if (name.endsWith('.warc.gz')) rmSync(join(segments, name));
  const { fetched } = await crawled({ since: out, maxAge: '1h' });
  expect([fetched.length, site.pageHits().length, site.load.peak]).toEqual([5, 10, 1]);
});

test('a replay runs a mended handler on pages whose handler threw, with no request', async () => {
  const site = await apiary();
  const broken = ({ page }) => page.depth > 0 && page.nothing.price;
  const first = await crawled({ seeds: [site.url], visit: broken, maxAttempts: 1 });
  const requests = site.hits.length;
  const { at } = await crawled({ replay: first.out, visit: ({ $, emit }) => emit($('p').text()) });
  expect([at('/hives').data, at('/queens').reason, site.hits.length]).toEqual([['Hives'], 'not-stored', requests]);
});

test('inherited headers go only to the origins that they were given for', async () => {
  const [site, other] = [await apiary(), await apiary()];
  const { out } = await crawled({ seeds: [site.url], headers: { 'x-key': 'secret' } });
  await crawled({ since: out, seeds: [site.url, other.url] });
  expect(site.hits.every(({ headers }) => headers['x-key'] === 'secret')).toBe(true);
  expect(other.hits.filter(({ headers }) => headers['x-key'])).toEqual([]);
});

test('an earlier crawl that is missing, or is the folder itself, is refused', async () => {
  const { out } = await crawled({ seeds: [(await apiary()).url] });
  const fresh = scratch();
  await expect(crawl({ since: join(out, 'nowhere'), out: fresh })).rejects.toThrow(/There is no folder/);
  await expect(crawl({ since: out, out, overwrite: true })).rejects.toThrow(/--refresh/);
  expect(existsSync(fresh)).toBe(false);
});

test('a resume notices that its module has changed', async () => {
  const [out, module] = [scratch(), scratchFile('bees.mjs', 'export default { visit() {} };')];
  await cli('crawl', (await apiary()).url, '--crawler', module, '--max-pages', 1, '--out', out);
  writeFileSync(module, 'export default { visit: ({ emit }) => emit(1) };');
  await crawl({ out, resume: true, maxPages: 9 });
  const stored = await openCrawl(out);
  expect(await stored.status()).toMatchObject({ moduleChanged: true, items: 4 });
  await stored.close();
});
