import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { sum } from '../../src/model/counts.js';
import { postCrawl } from '../rig/api.js';
import type { RigProps } from '../rig/cdk.js';
import { startEmulatedStack } from '../rig/emulated-stack.js';
import { textAt } from '../rig/objects.js';
import { type Shape, startSites } from '../rig/sites.js';
import { StackTime, until } from '../rig/time.js';
import { seededRandom } from '../support/random.js';
import { cli, jsonLines } from '../support/run.js';
import { DEADLY_PAGE } from './crawler.js';
import { faults } from './faults.js';
import { killer } from './killer.js';

const SIZES = {
  small: { pages: 1000, hosts: 12, kills: 12, minutes: 9 },
  full: { pages: 20_000, hosts: 50, kills: 120, minutes: 40 },
};
const { pages, hosts, kills, minutes } = SIZES[process.env.CHAOS_SIZE === 'full' ? 'full' : 'small'];
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const HOST_LIMIT = 3;

const SHAPE = { navigationLinks: 3, contentLinks: 8, foreignShare: 0.3, pageBytes: 3000, latencyMs: 100 };
const ODDS = {
  repeatedMessage: 0.1,
  droppedMessage: 0.05,
  refusedMessage: 0.05,
  throttled: 0.01,
  unprocessed: 0.05,
  lostReply: 0.005,
};

const patience = { timeoutMs: minutes * 60_000, everyMs: 1000 };
const timeout = patience.timeoutMs;

/** A stack on which everything fails, and sites for it. */
async function startChaos(shape: Partial<Shape> & Pick<Shape, 'pages' | 'hosts'>, props: RigProps = {}) {
  const time = new StackTime(4);
  const random = seededRandom(SEED);
  const sites = await startSites({ ...SHAPE, ...shape }, time);
  onTestFinished(sites.close);
  const stack = await startEmulatedStack({ ...props, environment: { RIPPLECRAWL_TICKS_PER_EXECUTION: '10' } }, time);
  onTestFinished(stack.close);
  const injected = faults(ODDS, random);
  let due = () => 0;
  const killing = killer(stack.host, stack.template.eventSource().function, random, () => due());
  stack.layers.push(killing.layer, ...injected.layers);

  /** The kills are spread over the first four fifths of the pages, so that all of them find a fetcher at work. */
  function postUnderFire(body: object, count: number) {
    const before = killing.kills();
    sites.hits.clear();
    due = () => before + Math.min(count, Math.floor((count * sites.hits.size) / (0.8 * shape.pages)));
    return postCrawl(stack.apiUrl, body);
  }

  /** The records, once they have proved to be those of a plain breadth-first search, each once. */
  async function recordsOf({ id }: { id: string }, deadEnd?: number) {
    const exported = await cli('export', id, '--api', stack.apiUrl);
    expect(exported.code, exported.stderr).toBe(0);
    const records = jsonLines(exported.stdout);
    const requests = sum([...sites.hits.values()]);
    const report = { seed: SEED, records: records.length, requests, kills: killing.kills(), ...injected.counts };
    console.log({ ...report, executions: stack.executions.length, peakLoad: sites.peakLoad() });
    const expected = sites.search(deadEnd);
    expect(records.length).toBe(expected.size);
    expect(new Set(records.map(({ url }) => url)).size).toBe(records.length);
    expect(records.filter(({ url, depth }) => depth !== expected.get(url))).toEqual([]);
    return records;
  }
  return { sites, stack, injected, killing, postUnderFire, recordsOf };
}

test(`${pages} pages come out as a plain search finds them, whatever fails`, { timeout }, async () => {
  const crawler = fileURLToPath(new URL('crawler.ts', import.meta.url));
  const { sites, stack, injected, killing, postUnderFire, recordsOf } = await startChaos({ pages, hosts }, { crawler });
  const crawl = await postUnderFire({ seeds: sites.seeds, scope: 'any', hostConcurrency: HOST_LIMIT }, kills);
  await until('a third of the pages', () => sites.hits.size > pages / 3, { ...patience, everyMs: 20 });
  await crawl.stop();
  const stopped = await crawl.ended(patience);
  expect(stopped).toMatchObject({ state: 'stopped', reason: 'requested' });
  expect(stopped.counts.pending).toBeGreaterThan(0);
  await crawl.resume();
  const status = await crawl.ended(patience);
  expect(status).toMatchObject({ state: 'finished', reason: 'complete' });

  const records = await recordsOf(crawl, DEADLY_PAGE);
  const deadly = sites.urlOf(DEADLY_PAGE);
  expect(records.filter(({ state }) => state !== 'fetched')).toMatchObject([
    { url: deadly, state: 'failed', reason: 'crash' },
  ]);
  expect(records.filter(({ url, data }) => url !== deadly && String(data) !== url)).toEqual([]);
  expect(status.counts).toEqual({ fetched: records.length - 1, failed: 1, redirected: 0, skipped: 0, pending: 0 });
  expect(sites.peakLoad()).toBeLessThanOrEqual(HOST_LIMIT);

  expect(killing.kills()).toBe(kills);
  // One execution for each of the two runs, and any more are hand-overs.
  expect(stack.executions.length).toBeGreaterThan(2);
  expect(Object.entries(injected.counts).filter(([, count]) => count === 0)).toEqual([]);
});

test('one host on many fetchers keeps its limit and its cookie, and a recrawl finds its edits', {
  timeout,
}, async () => {
  const shape = { pages: pages / 2, hosts: 1, latencyMs: 1500, session: true };
  const { sites, stack, killing, postUnderFire, recordsOf } = await startChaos(shape);
  const first = await postUnderFire({ seeds: sites.seeds, hostConcurrency: 16, concurrency: 4 }, kills / 6);
  expect(await first.ended(patience)).toMatchObject({ state: 'finished', counts: { fetched: shape.pages } });
  await recordsOf(first);

  for (let page = 7; page < shape.pages; page += 25) sites.edited.add(page);
  const second = await postUnderFire({ since: first.id, exports: [{ name: 'news', change: ['changed'] }] }, kills / 6);
  const changes = { added: 0, removed: 0, unknown: 0, changed: sites.edited.size };
  expect(await second.ended(patience)).toMatchObject({ state: 'finished', counts: { fetched: shape.pages }, changes });
  await recordsOf(second);
  const news = jsonLines(await textAt(stack.endpoint, (await second.exported('news')).location));
  expect(news.map(({ url }) => url).sort()).toEqual([...sites.edited].map(sites.urlOf).sort());

  // One fetcher makes four requests at once.
  expect(sites.peakLoad()).toBeGreaterThan(4);
  expect(sites.peakLoad()).toBeLessThanOrEqual(16);
  expect(sites.lostSessions).toEqual([]);
  expect(killing.kills()).toBe(kills / 3);
});
