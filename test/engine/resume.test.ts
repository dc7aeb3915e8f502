import { expect, test } from 'vitest';
import { crawl } from '../../src/index.js';
import { randomSite } from '../support/random.js';
import { crawled, resultsIn } from '../support/run.js';
import { linksTo, redirectTo, serve } from '../support/site.js';

test('raised limits extend a finished crawl, and no page is requested again', async () => {
  const { routes, depths } = randomSite(200, 3);
  const site = await serve(routes);
  const { out } = await crawled({ seeds: [site.url], maxDepth: 1, maxPages: 150 });
  expect((await crawled({ out, resume: true, maxDepth: 99 })).fetched).toHaveLength(150);
  const last = await crawled({ out, resume: true, maxPages: 1000 });
  expect(last.depths).toEqual(depths);
  expect(last.status.leftOut).toEqual({});
  expect(site.pageHits()).toHaveLength(200);
});

test('a forced seed replaces its record, unless it fails', async () => {
  const site = await serve({ '/': ({ nth }) => (nth === 3 ? { status: 403 } : `<title>Take ${nth}</title>`) });
  const { out } = await crawled({ seeds: [site.url], maxPages: 1 });
  for (const _ of [2, 3]) {
    const { pages, status } = await crawled({ out, resume: true, forceSeeds: [site.url] });
    expect(pages).toMatchObject([{ state: 'fetched', title: 'Take 2', attempts: 1 }]);
    expect(status.counts).toMatchObject({ fetched: 1, failed: 0 });
  }
  expect(site.count('/')).toBe(3);
});

test('a forced page that is gone is no longer fetched, and a forced seed is sent with its new headers', async () => {
  const site = await serve({ '/': linksTo('/a'), '/a': ({ nth }) => (nth === 1 ? linksTo() : { status: 404 }) });
  const { out } = await crawled({ seeds: [site.url] });
  const forceSeeds = [{ url: `${site.url}a`, headers: { 'x-take': '2' } }];
  const { at, status } = await crawled({ out, resume: true, forceSeeds });
  expect(at('/a')).toMatchObject({ state: 'failed', status: 404 });
  expect(status.counts).toMatchObject({ fetched: 1, failed: 1 });
  expect(site.hits.at(-1)?.headers['x-take']).toBe('2');
});

test('a forced seed that redirects refreshes the page behind it', async () => {
  const site = await serve({ '/': redirectTo('/home'), '/home': ({ nth }) => `<title>Take ${nth}</title>` });
  const { out } = await crawled({ seeds: [site.url] });
  expect((await crawled({ out, resume: true, forceSeeds: [site.url] })).at('/home').title).toBe('Take 2');
});

test('retryFailed forces what failed, and nothing else', async () => {
  const site = await serve({
    '/': linksTo('/down', '/fine'),
    '/down': ({ nth }) => (nth === 1 ? { status: 500 } : linksTo('/behind')),
    '*': linksTo(),
  });
  const { out, at } = await crawled({ seeds: [site.url], maxAttempts: 1 });
  expect(at('/down')).toMatchObject({ state: 'failed', reason: 'http-status', status: 500 });
  const { depths, status } = await crawled({ out, resume: true, retryFailed: true });
  expect(depths).toEqual({ '/': 0, '/down': 1, '/fine': 1, '/behind': 2 });
  expect(status.reasons).toEqual({});
  expect(site.pageHits()).toHaveLength(5);
});

test('exclusions given again replace the stored ones, for pending and for left-out links', async () => {
  const site = await serve({ '/': linksTo('/old', '/new', '/other'), '*': linksTo() });
  const { out } = await crawled({ seeds: [site.url], exclude: ['old'], maxPages: 1 });
  const { paths, at } = await crawled({ out, resume: true, exclude: ['new'], maxPages: 9 });
  expect(paths).toEqual(['/', '/old', '/other']);
  expect(at('/new')).toMatchObject({ state: 'skipped', reason: 'excluded' });
});

test('a resume refuses a wider scope and leaves the crawl as it was', async () => {
  const site = await serve({ '*': linksTo('/a') });
  const { out, status } = await crawled({ seeds: [site.url], include: ['/a'] });
  for (const change of [{ scope: 'any' as const }, { include: ['/a', '/b'] }, { images: true }]) {
    await expect(crawl({ out, resume: true, ...change })).rejects.toThrow(/A resume cannot/);
  }
  expect((await resultsIn(out)).status).toEqual(status);
});

test('retries wait longer each time, and count towards the limit', async () => {
  const site = await serve({ '/': linksTo('/down'), '/down': { status: 500 } });
  const { at } = await crawled({ seeds: [site.url] });
  const [first, second, third] = site.hits.filter((hit) => hit.path === '/down').map((hit) => hit.at);
  expect(at('/down')).toMatchObject({ state: 'failed', attempts: 3 });
  expect(second - first).toBeGreaterThan(950);
  expect(third - second).toBeGreaterThan(1950);
});
