import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { type CrawlStatus, crawl } from '../../src/index.js';
import { randomSite } from '../support/random.js';
import { cli, crawled, pathOf, resultsIn, scratch, scratchFile } from '../support/run.js';
import { linksTo, serve, times } from '../support/site.js';

const wideSite = () => serve({ '/': linksTo(...times(2000, (i) => `/${i}`)), '*': '' });

test('two crawls in memory share nothing, and yield each page with its body', async () => {
  const { routes } = randomSite(60, 1);
  const site = await serve(routes);
  async function bodies() {
    const found = {};
    for await (const page of crawl({ seeds: [site.url] })) found[pathOf(page)] = page.html;
    return found;
  }
  expect(await Promise.all([bodies(), bodies()])).toEqual([routes, routes]);
});

test('a slow reader holds the crawl back, and leaving the loop stops it, resumably', async () => {
  const site = await wideSite();
  const out = scratch();
  for await (const _ of crawl({ seeds: [site.url], out })) {
    await sleep(1500);
    break;
  }
  expect(site.hits.length).toBeLessThan(400);
  expect((await resultsIn(out)).status).toMatchObject({ state: 'stopped', reason: 'requested' });
  expect((await crawled({ out, resume: true })).fetched).toHaveLength(2001);
});

test('the loop gets no block page, even one that was committed before the block was noticed', async () => {
  const paths = times(6, (i) => `/${'abcdef'[i]}`);
  let isBlocking = true;
  const block = '<title>One moment</title>We check your browser.';
  const site = await serve({
    '/': () => {
      if (site.controls.length > 1) isBlocking = false;
      return isBlocking && site.controls.length > 0 ? block : linksTo(...paths);
    },
    // The second answer is slow, so that the first has a segment of its own.
    '*': ({ path }) => (isBlocking ? { body: block, delayMs: path === '/b' ? 900 : 0 } : `<title>${path}</title>`),
  });
  const titles = [];
  for await (const page of crawl({ seeds: [site.url], hostConcurrency: 1 })) titles.push(page.title);
  expect(titles.sort()).toEqual([...paths, 'Page']);
});

test('a signal stops it, progress is reported, and onEnd gets the summary', async () => {
  const site = await wideSite();
  const stop = new AbortController();
  const ends: CrawlStatus[] = [];
  const status = await crawl({
    seeds: [site.url],
    delayMs: 20,
    signal: stop.signal,
    onProgress: ({ counts }) => counts.fetched > 0 && stop.abort(),
    onEnd: (summary) => ends.push(summary),
  });
  expect([status.state, ends]).toEqual(['stopped', [status]]);
});

test('--crawler runs a TypeScript module, and a resume loads it again', async () => {
  const site = await serve({ '/': linksTo('/a'), '/a': linksTo() });
  const module = scratchFile(
    'titles.ts',
    `import { defineCrawler, type VisitContext } from 'ripplecrawl';
    enum Kind { Title }
    export default defineCrawler({ visit: ({ $, emit }: VisitContext) => emit([Kind.Title, $('title').text()]) });`,
  );
  const out = scratch();
  await cli('crawl', site.url, '--crawler', module, '--out', out, '--max-pages', 1);
  await cli('crawl', '--out', out, '--resume', '--max-pages', 2);
  expect((await resultsIn(out)).pages.map(({ data }) => data)).toEqual(Array(2).fill([[0, 'Page']]));
});

test('a crawl that is large enough for the second thread stores the same', async () => {
  const { routes, depths } = randomSite(200, 8);
  const bodyOf = (path: string) => `<title>${path} é</title>${routes[path]}${'text '.repeat(20_000)}`;
  const site = await serve({ '*': ({ path }) => ({ body: bodyOf(path), delayMs: 200 }) });
  const results = await crawled({ seeds: [site.url], hostConcurrency: 25 });
  expect(results.depths).toEqual(depths);
  const wrong = results.pages.filter(({ url, title, html, bodyHash }) => {
    const body = bodyOf(pathOf({ url }));
    return title !== `${pathOf({ url })} é` || html !== body || bodyHash !== `sha256:${hash('sha256', body)}`;
  });
  expect(wrong.map(pathOf)).toEqual([]);
});
