import { expect, test } from 'vitest';
import { toSeed } from '../../src/model/seeds.js';
import { frontierPartition } from '../../src/storage/keys.js';
import { times } from '../support/site.js';
import { atStep, calm, fetchedIn, star, stepOf, url } from './directed.js';
import type { Sites } from './sites.js';
import { InjectedError, LEASE_MS } from './world.js';

const STEPS_OF_A_COMMIT = [
  'create segments',
  'swap urls',
  'put frontier',
  'swap hosts',
  'swap lanes',
  'delete frontier',
];

const twoLevels = (): Sites =>
  new Map([...star(4), ...times(4, (i) => [url(i), { ms: 5, links: [url(`deep${i}`), url(i, 'two')] }] as const)]);

test.each(STEPS_OF_A_COMMIT)('a worker that dies before "%s" loses no URL, and counts none twice', async (step) => {
  for (const nth of [1, 2, 3, 4]) {
    const simulation = calm(twoLevels(), 2);
    atStep(simulation, step, nth, (process) => process.crash());
    const { records, status } = await simulation.start([url('')], {});
    expect(records).toHaveLength(13);
    expect(status.counts).toEqual({ fetched: 5, redirected: 0, failed: 8, skipped: 0, pending: 0 });
  }
});

test('a worker that takes over keeps to what is left of the quota', async () => {
  const simulation = calm(star(60));
  atStep(simulation, 'create segments', 8, (process) => process.crash());
  expect(fetchedIn(await simulation.start([url('')], { maxPages: 30 }))).toHaveLength(30);
});

test('a worker that oversleeps its lease can commit nothing afterwards', async () => {
  const simulation = calm(star(8, { ms: 3 * LEASE_MS }));
  // It wakes while its successor is still waiting for its first page.
  atStep(simulation, 'create segments', 3, (process) => process.freeze(2 * LEASE_MS));
  const { status } = await simulation.start([url('')], {});
  expect(status.counts).toMatchObject({ fetched: 9, pending: 0 });
  // The successor was never thrown out, so only the sleeper's pages were requested twice.
  expect(simulation.traffic.log.length).toBeLessThanOrEqual(9 + 8);
  expect(simulation.turnsLost).toBe(1);
});

test('a worker that oversleeps its lease starts no request afterwards', async () => {
  const simulation = calm(star(40));
  atStep(simulation, 'create segments', 4, (process) => process.freeze(3 * LEASE_MS));
  expect(fetchedIn(await simulation.start([url('')], {}))).toHaveLength(41);
  expect(simulation.traffic.strays).toBe(0);
});

test('a worker that wakes in the middle of a commit undoes nothing that its successor has done', async () => {
  const simulation = calm(new Map([...star(1, { flaky: 1 }), [url(0, 'two'), { ms: 5 * LEASE_MS, links: [] }]]), 3);
  const { world, traffic } = simulation;
  world.onCall = (name, subject, process) => {
    if (stepOf(name, subject) !== 'swap urls' || traffic.count(url(0)) !== 1) return;
    world.onCall = undefined;
    return process.freeze(3 * LEASE_MS);
  };
  expect((await simulation.start([url(''), url(0, 'two')], {})).status.counts).toMatchObject({
    fetched: 3,
    pending: 0,
  });
  expect(traffic.count(url(0))).toBe(2);
});

test('a scope that widens while its page is in flight is still followed', async () => {
  const simulation = calm(
    new Map([
      [url('shop/'), { ms: 500, links: [url('shop/toys/')] }],
      [url('shop/toys/'), { ms: 2000, links: [url('shop/returns')] }],
      [url('shop/returns'), { ms: 1, links: [] }],
    ]),
  );
  expect(fetchedIn(await simulation.start([url('shop/'), url('shop/toys/')], { scope: 'prefix' }))).toHaveLength(3);
});

test('a page stays in the frontier until it is counted, so its quota never goes to a deeper one', async () => {
  const sites: Sites = new Map([
    ...star(3, {}, 'two'),
    [url(''), { ms: 1, links: [url('deep')] }],
    [url('', 'two'), { ms: 500, links: [] }],
  ]);
  const simulation = calm(sites, 3, { tickMs: 5 });
  const { world } = simulation;
  const listed: boolean[] = [];
  world.onCall = async (name, subject) => {
    const [row] = [subject].flat() as { sk: string; value: { tally?: { requests: number } } }[];
    if (stepOf(name, subject) !== 'swap lanes') return;
    const [before] = await world.table.get<typeof row.value>([{ pk: 'crawl0#lanes', sk: row.sk }]);
    if (row.value.tally?.requests === (before?.value.tally?.requests ?? 0)) return;
    const pk = frontierPartition('crawl0', Number(row.sk));
    listed.push((await world.table.query({ pk, prefix: 'f#000000001', limit: 1 })).length > 0);
  };
  expect(fetchedIn(await simulation.start([url(''), url('', 'two')], { maxPages: 2 }))).toHaveLength(2);
  expect(listed).toEqual([true, true]);
});

test('writes that the store refuses blame no page', async () => {
  const simulation = calm(star(3));
  let refusals = 0;
  simulation.world.onCall = (name, subject) => {
    const hasFetched = simulation.traffic.log.length > refusals;
    if (stepOf(name, subject) === 'create segments' && hasFetched && refusals++ < 8) throw new InjectedError();
    if (refusals > 8) simulation.world.onCall = undefined;
  };
  expect(fetchedIn(await simulation.start([url('')], {}))).toHaveLength(4);
});

test('a lane whose workers keep dying fails the crawl, and a resume gives it another chance', async () => {
  const simulation = calm(star(3));
  simulation.world.onCall = (name, subject, process) => stepOf(name, subject) === 'create segments' && process.crash();
  expect((await simulation.start([url('')], {})).status).toMatchObject({ state: 'failed', reason: 'error' });
  simulation.world.onCall = undefined;
  expect(fetchedIn(await simulation.resume([], {}))).toHaveLength(4);
});

test('robots.txt is read again after a day, and not before', async () => {
  const simulation = calm(star(2));
  const { traffic, world } = simulation;
  await simulation.start([url('')], {});
  traffic.robotsText = 'User-agent: *\nDisallow: /new';
  await simulation.resume([toSeed(url('new1'))], {});
  world.time.now += 25 * 3600_000;
  const { records } = await simulation.resume([toSeed(url('new2'))], {});
  expect(traffic.robotsAsked).toHaveLength(2);
  expect(records.filter(({ reason }) => reason === 'robots')).toMatchObject([{ url: url('new2') }]);
});

test('a page costs about two writes', async () => {
  const simulation = calm(star(2000), 1, { timing: { segmentLines: 500, segmentMs: 30_000 } });
  let writes = 0;
  simulation.world.onCall = (name, rows) => {
    if (['put', 'swap', 'delete'].includes(name)) writes += (rows as unknown[]).length;
  };
  await simulation.start([url('')], { hostConcurrency: 50 });
  expect(writes / 2001).toBeLessThan(2.1);
});

test('a site that links to far more than a run can use fills the frontier only so far, and a resume goes on', async () => {
  const facets = (page: string | number) => times(6000, (i) => url(`${page}-${i}`));
  const sites: Sites = new Map([...star(6), ...times(6, (i) => [url(i), { ms: 1, links: facets(i) }] as const)]);
  const simulation = calm(sites, 1, { timing: { segmentLines: 1 } });
  const { status } = await simulation.start([url('')], { ceiling: 7, hostConcurrency: 1 });
  expect(status).toMatchObject({ reason: 'ceiling', counts: { fetched: 7, pending: 12_000 } });
  expect(
    (await simulation.resume([], { ceiling: 100_000, maxPages: 30_000 }, 2000)).status.counts.pending,
  ).toBeGreaterThan(35_000);
});
