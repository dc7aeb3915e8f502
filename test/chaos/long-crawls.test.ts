import { beforeAll, expect, test } from 'vitest';
import { sum } from '../../src/model/counts.js';
import { postCrawl } from '../rig/api.js';
import { type EmulatedStack, startEmulatedStack } from '../rig/emulated-stack.js';
import { StackTime, until } from '../rig/time.js';
import { linksTo, serve, times } from '../support/site.js';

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
