import { readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, openCrawl } from '../../src/index.js';
import { cli, crawled, resultsIn, scratch, scratchFile } from '../support/run.js';
import { linksTo, redirectTo, serve, times } from '../support/site.js';

test('adding a seed takes no page away', async () => {
  const site = await serve({
    '/shop/': { body: linksTo('/shop/toys/kite'), delayMs: 200 },
    '/shop/toys/': linksTo('/shop/toys/kite'),
    '/shop/toys/kite': linksTo('/shop/returns', '/jobs'),
    '*': linksTo(),
  });
  const { paths, status } = await crawled({ seeds: [`${site.url}shop/`, `${site.url}shop/toys/`], scope: 'prefix' });
  expect(paths).toEqual(['/shop/', '/shop/returns', '/shop/toys/', '/shop/toys/kite']);
  expect(status.leftOut).toEqual({ 'out-of-scope': 1 });
  expect(site.count('/shop/toys/kite')).toBe(1);
});

test('every page behind one cookie gate is asked for again', async () => {
  const pages = times(20, (i) => `/news/${i}`);
  const site = await serve({
    '/': linksTo(...pages),
    '/age-check': redirectTo('/', 302, { 'set-cookie': 'adult=yes; Path=/' }),
    '*': ({ headers }) => (headers.cookie ? linksTo() : redirectTo('/age-check')),
  });
  expect((await crawled({ seeds: [site.url] })).paths).toEqual(['/', ...pages].sort());
  expect(site.count('/age-check')).toBe(1);
});

test('a site that answers every path with one page ends after three levels', async () => {
  const site = await serve({ '*': linksTo('a/', 'b/', '/') });
  const { fetched, status } = await crawled({ seeds: [site.url] });
  expect([fetched.length, status.leftOut]).toEqual([7, { trap: 8 }]);
});

test('shouldFetch is asked just before each request, and again if it throws', async () => {
  const site = await serve({ '/': linksTo(...times(30, (i) => `/${i}`)), '*': linksTo() });
  let hasThrown = false;
  function shouldFetch() {
    if (hasThrown) return site.pageHits().length < 5;
    hasThrown = true;
    throw new Error('The database is asleep');
  }
  const { status } = await crawled({ seeds: [site.url], hostConcurrency: 1, shouldFetch });
  expect(status).toMatchObject({ counts: { fetched: 5, failed: 0 }, reasons: { 'passed-over': 26 }, errors: [] });
});

test('the links that are left out are counted alike with and without a resume', async () => {
  const site = await serve({ '/': linksTo('/a', '/b', '/c'), '*': linksTo('/', '/a', '/deep', '/cart') });
  const options = { seeds: [site.url], maxDepth: 1, exclude: ['cart'] };
  const { out } = await crawled({ ...options, maxPages: 2 });
  for (const { status } of [await crawled(options), await crawled({ out, resume: true, maxPages: 9 })]) {
    expect(status.leftOut).toEqual({ 'too-deep': 3, excluded: 3 });
  }
});

test('an outside link is followed through its redirects', async () => {
  const other = await serve({ '/old': redirectTo('/gone') });
  const site = await serve({ '/': linksTo(`${other.url}old`) });
  const { at } = await crawled({ seeds: [site.url], checkExternal: true, allowPrivate: true });
  expect(at('/gone')).toMatchObject({ state: 'failed', status: 404, external: true });
});

test('a crawl with credentials follows no link that signs out, and one without does', async () => {
  const home = `${linksTo('/account/logout', '/blog/how-to-log-out-safely')}<a href="/bye"><b>Sign out</b></a>`;
  const site = await serve({ '/': home, '*': linksTo() });
  const { paths, status } = await crawled({ seeds: [site.url], headers: { cookie: 'sid=1' } });
  expect([paths, status.leftOut]).toEqual([['/', '/blog/how-to-log-out-safely'], { logout: 2 }]);
  expect((await crawled({ seeds: [site.url] })).paths).toHaveLength(4);
});

test('a cookie that has run out before the crawl stops it at once, and a resume with a new one gets the pages', async () => {
  const site = await serve({
    '/login': '<title>Welcome</title><input type=password>',
    '*': ({ headers }) => (headers.cookie === 'sid=new' ? linksTo('/orders') : redirectTo('/login')),
  });
  const { out, status } = await crawled({ seeds: [site.url], headers: { cookie: 'sid=old' } });
  expect(status).toMatchObject({ state: 'stopped', reason: 'logged-out', counts: { fetched: 0 } });
  expect((await crawled({ out, resume: true, headers: { cookie: 'sid=new' } })).paths).toEqual(['/', '/orders']);
});

test.each([
  ['passes through a login that knows the crawl', '/login'],
  ['leads to a page with a name like a login', '/authors/sessions'],
])('a seed that %s is not logged out', async (_, target) => {
  const site = await serve({ '/': redirectTo(target), '/login': redirectTo('/home'), '*': linksTo() });
  const { status } = await crawled({ seeds: [site.url], headers: { cookie: 'sid=1' } });
  expect(status).toMatchObject({ state: 'finished', counts: { fetched: 1 } });
});

test('a login that renews the session from a lasting cookie leads back to the seed', async () => {
  const site = await serve({
    '/': ({ headers }) => (headers.cookie?.includes('sid=1') ? linksTo() : redirectTo('/login')),
    '/login': redirectTo('/', 302, { 'set-cookie': 'sid=1; Path=/' }),
  });
  expect((await crawled({ seeds: [site.url], headers: { cookie: 'remember=1' } })).paths).toEqual(['/']);
});

test('handlers that throw on every page stop the crawl early, with their errors in one group', async () => {
  const site = await serve({ '/': linksTo(...times(500, (i) => `/${i}`)), '*': { body: linksTo(), delayMs: 5 } });
  const visit = ({ page }) => {
    if (page.depth > 0) throw new Error(`No price on ${page.url}`);
  };
  const { status } = await crawled({ seeds: [site.url], visit });
  expect(status).toMatchObject({
    state: 'stopped',
    reason: 'handler',
    errors: [{ message: expect.stringContaining('No price') }],
  });
  expect(site.pageHits().length).toBeLessThan(200);
});

test('a page that kills the process ends as one failure', async () => {
  const site = await serve({ '/': linksTo('/before', '/bomb', '/after'), '*': linksTo() });
  const module = scratchFile(
    'bomb.mjs',
    `export default { visit: ({ page }) => page.url.endsWith('bomb') && process.exit(9) };`,
  );
  const out = scratch();
  for (let runs = 0; runs < 10; runs++) {
    if ((await cli('crawl', site.url, '--out', out, '--resume', '--crawler', module)).code === 0) break;
  }
  const { paths, at } = await resultsIn(out);
  expect([paths, at('/bomb').reason]).toEqual([['/', '/after', '/before'], 'crash']);
});

test.each(['jsonl.gz', 'warc.gz'])('a cut %s file is named, and a retry fetches what it held', async (ending) => {
  const site = await serve({ '/': linksTo('/a'), '/a': linksTo('/b'), '/b': linksTo() });
  // Level by level, each page has a segment of its own.
  const { out } = await crawled({ seeds: [site.url], lookAhead: 0 });
  const folder = join(out, 'ripplecrawl/segments/000');
  const name = readdirSync(folder).find((file) => file.startsWith('00000002') && file.endsWith(ending)) ?? '';
  truncateSync(join(folder, name), statSync(join(folder, name)).size - 30);
  await expect(resultsIn(out)).rejects.toThrow(name);
  const { paths, status } = await crawled({ out, resume: true, retryFailed: true });
  expect([paths, status.counts.fetched, site.pageHits().length]).toEqual([['/', '/a', '/b'], 3, 4]);
});

test('a cut table is refused in words, and reading a whole one changes nothing', async () => {
  const out = scratch();
  await crawl({ seeds: [(await serve({ '/': linksTo() })).url], out });
  const file = join(out, 'ripplecrawl.mdb');
  const bytes = readFileSync(file);
  await resultsIn(out);
  expect(readFileSync(file).equals(bytes)).toBe(true);
  truncateSync(file, 8192);
  await expect(openCrawl(out)).rejects.toThrow(/ripplecrawl.mdb is damaged.*cut short/);
});
