import { expect, test } from 'vitest';
import type { LaneRow } from '../../src/storage/rows.js';
import { calm, fetchedIn, star, url } from './directed.js';

const WIDE = { hostConcurrency: 64, concurrency: 8 };
const timing = { segmentLines: 100, turnMs: 600_000 };

test('eight lanes crawl one host over six times as fast as one, and keep to its limit', async () => {
  const [one, eight] = [1, 8].map((lanes) => calm(star(1500, { ms: 1000 }), lanes, { timing, tickMs: 2000 }));
  const [slow, quick] = [await one.start([url('')], WIDE), await eight.start([url('')], WIDE)];
  expect(quick.status).toMatchObject({ hostCount: 1, hosts: [{ fetched: 1501 }] });
  expect(slow.status.durationMs / quick.status.durationMs).toBeGreaterThan(6);
  expect([eight.traffic.peak, eight.traffic.robotsAsked.length]).toEqual([64, 1]);
});

test('with the default limit a host stays in one lane', async () => {
  const simulation = calm(star(50), 8);
  await simulation.start([url('')], {});
  const lanes = await simulation.world.table.query<LaneRow>({ pk: 'crawl0#lanes', limit: 8 });
  expect(lanes.filter(({ value }) => value.tally.requests > 0)).toHaveLength(1);
});

test.each([
  ['a delay', { delayMs: 500 }, 500],
  ['a lower limit', { hostConcurrency: 1 }, 20],
])('after a resume with %s, the lanes hand their URLs home', async (_, options, gapMs) => {
  const simulation = calm(star(60), 4);
  await simulation.start([url('')], { ...WIDE, maxPages: 10 });
  const before = simulation.traffic.log.length;
  expect(fetchedIn(await simulation.resume([], { ...options, maxPages: 100 }))).toHaveLength(61);
  const starts = simulation.traffic.log.slice(before).map(({ start }) => start);
  expect(Math.min(...starts.slice(1).map((start, i) => start - starts[i]))).toBeGreaterThanOrEqual(gapMs);
});

test("a host's own page limit counts its pages in all lanes", async () => {
  const simulation = calm(star(60), 4);
  await simulation.start([url('')], { ...WIDE, maxPages: 20 });
  expect(fetchedIn(await simulation.resume([], { maxPagesPerHost: 30, maxPages: 100 }))).toHaveLength(30);
});

test('a pause and a new cookie reach the other lanes within two polls', async () => {
  const simulation = calm(star(400, { ms: 200 }), 4, { timing });
  const { traffic, world } = simulation;
  const withoutCookie: number[] = [];
  let pausedAt = Infinity;
  traffic.intercept = (asked, { cookies }) => {
    if (!cookies.header(asked)) withoutCookie.push(world.time.now);
    if (traffic.log.length !== 100 || pausedAt < Infinity) return undefined;
    pausedAt = world.time.now;
    cookies.store(asked, 'seen=1');
    return { status: 429, headers: {}, retryAfterMs: 5000 };
  };
  expect(fetchedIn(await simulation.start([url('')], { hostConcurrency: 16, concurrency: 4 }))).toHaveLength(401);
  const heardAt = pausedAt + 1000;
  expect(traffic.log.filter(({ start }) => start > heardAt && start < pausedAt + 5000)).toEqual([]);
  expect(Math.max(...withoutCookie)).toBeLessThan(heardAt);
});
