import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { sum } from '../../src/model/counts.js';
import type { PageRecord } from '../../src/model/record.js';
import type { CrawlStatus } from '../../src/model/status.js';
import { postCrawl } from '../rig/api.js';
import { type EmulatedStack, startEmulatedStack } from '../rig/emulated-stack.js';
import { StackTime, until } from '../rig/time.js';
import { randomSite } from '../support/random.js';
import { crawled } from '../support/run.js';
import { type Hit, linksTo, serve, times } from '../support/site.js';

// Minutes of a stack with two fetchers, on a fast clock.

const MINUTE = 60_000;
const time = new StackTime(15);
let stack: EmulatedStack;

beforeAll(async () => {
  stack = await startEmulatedStack({ concurrency: 2 }, time);
  return stack.close;
});

async function slowCrawl(pages: number, delayMs: number) {
  const site = await serve({ '/': linksTo(...times(pages - 1, (i) => `/${i}`)), '*': '' });
  return { site, ...(await postCrawl(stack.apiUrl, { seeds: [site.url], delayMs })) };
}

const turnsSince = (start: number) =>
  stack.host.invocations.slice(start).filter(({ spec }) => spec.name.includes('Fetcher'));

test('a crawl gets its turn while two others keep both fetchers busy', async () => {
  const long = [await slowCrawl(1000, 5000), await slowCrawl(1000, 5000)];
  await until('both to be at work', () => long.every(({ site }) => site.hits.length > 2));
  const short = await slowCrawl(2, 0);
  expect((await short.ended()).durationMs).toBeLessThan(10 * MINUTE);
  for (const crawl of long) await crawl.stop();
  for (const crawl of long) await crawl.ended();
});

test('a fetcher leaves before its deadline, and does not sleep through long delays', async () => {
  const start = stack.host.invocations.length;
  const steady = await slowCrawl(100, 10_000);
  expect((await steady.ended()).counts.fetched).toBe(100);
  expect(turnsSince(start).flatMap(({ error }) => error ?? [])).toEqual([]);
  expect(Math.max(...turnsSince(start).map(({ durationMs }) => durationMs))).toBeGreaterThan(10 * MINUTE);

  const next = stack.host.invocations.length;
  const sparse = await slowCrawl(3, 3 * MINUTE);
  const { durationMs, counts } = await sparse.ended();
  expect(counts.fetched).toBe(3);
  expect(sum(turnsSince(next).map((turn) => turn.durationMs))).toBeLessThan(durationMs / 3);
});

test('a stop, and the end of a long crawl, show within 30 s, though the loop ticks seldom', async () => {
  const [ending, stopped] = [await slowCrawl(60, 5000), await slowCrawl(1000, 5000)];
  const secondsFrom = (start: number, { endedAt }: CrawlStatus) => (Date.parse(String(endedAt)) - start) / 1000;
  await until('the last page', () => ending.site.pageHits().length === 60, { everyMs: 10 });
  const lastAt = time.now();
  expect(secondsFrom(lastAt, await ending.ended())).toBeLessThan(30);
  const { states } = stack.executions.find(({ name }) => name.startsWith(ending.id)) ?? { states: [] };
  expect(states).toContain('Sleep until woken');
  expect(states.filter((state) => state === 'Hand out turns').length).toBeLessThan(20);

  // The second has no turn out, so no fetcher tells the loop of its stop.
  const paused = await slowCrawl(3, 10 * MINUTE);
  await time.sleep(MINUTE / 2);
  for (const crawl of [stopped, paused]) {
    const askedAt = time.now();
    await crawl.stop();
    expect(secondsFrom(askedAt, await crawl.ended())).toBeLessThan(30);
  }
});

/** A folder of HTML with an index.html, such as /usr/share/doc/postgresql-doc-15/html. */
const { MANUAL } = process.env;

const fromManual = ({ path }: Hit) =>
  readFile(join(String(MANUAL), path === '/' ? 'index.html' : path)).then(
    (body) => ({ body }),
    () => ({ status: 404 }),
  );

test('a site whose server is stopped for a minute comes out as it does on this machine', async () => {
  const site = await serve(MANUAL ? { '*': fromManual } : randomSite(200, 5).routes);
  const local = await crawled({ seeds: [site.url] });
  const halfway = site.hits.length * 1.5;
  const outage = new Promise<void>((resolve) => {
    site.server.on('request', async function stopHalfway() {
      if (site.hits.length < halfway) return;
      site.server.off('request', stopHalfway);
      site.close();
      await time.sleep(MINUTE);
      site.server.listen(Number(new URL(site.url).port), '127.0.0.1', resolve);
    });
  });
  const crawl = await postCrawl(stack.apiUrl, { seeds: [site.url] });
  await outage;
  expect(await crawl.ended()).toMatchObject({ reason: 'complete', waits: [], counts: local.status.counts });

  const lines = (records: PageRecord[]) =>
    records.map(({ url, depth, state, bodyHash }) => `${url} ${depth} ${state} ${bodyHash}`).sort();
  expect(lines(await crawl.records())).toEqual(lines(local.pages));
  if (MANUAL) console.log(local.status.counts);
});
