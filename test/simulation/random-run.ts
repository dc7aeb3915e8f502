import assert from 'node:assert/strict';
import type { Options } from '../../src/model/options.js';
import { toSeed } from '../../src/model/seeds.js';
import { type Random, seededRandom } from '../support/random.js';
import { times } from '../support/site.js';
import { Simulation } from './simulation.js';
import { randomSites, type Sites, search } from './sites.js';
import { type Faults, NO_FAULTS } from './world.js';

type Outcome = Awaited<ReturnType<Simulation['start']>>;

function randomFaults(random: Random): Faults {
  const some = (odds: number) => (random.chance(0.6) ? odds : 0);
  return {
    crash: random.pick([0.002, 0.01]),
    error: some(0.001),
    freeze: some(0.002),
    lostReply: some(0.03),
    lostMessage: some(0.15),
    repeatedMessage: some(0.3),
    lateMessage: some(0.15),
  };
}

/** One crawl of random sites under random faults, perhaps stopped and resumed. Throws if a promise is broken. */
export async function randomRun(seed: number) {
  const random = seededRandom(seed);
  const maybe = <T>(odds: number, value: T) => (random.chance(odds) ? value : undefined);
  const hasRetries = random.chance(0.4);
  const sites = randomSites(random, hasRetries);
  const urls = [...sites.keys()];
  const faults = random.chance(0.2) ? NO_FAULTS : randomFaults(random);
  const timing = { segmentLines: 1 + random.below(6), turnMs: random.pick([600, 20_000]) };
  const simulation = new Simulation(random, {
    sites,
    faults,
    timing,
    lanes: 1 + random.below(4),
    loops: 1 + random.below(2),
  });
  const { traffic, world } = simulation;

  const seeds = [urls[0], ...times(random.below(2), () => random.pick(urls))];
  const options: Options = {
    maxDepth: maybe(0.4, 1 + random.below(5)),
    maxPages: maybe(0.5, 1 + random.below(urls.length)),
    lookAhead: maybe(0.25, random.below(3)),
    hostConcurrency: 1 + random.below(4),
    concurrency: 1 + random.below(8),
  };
  const stopAfterMs = maybe(0.2, random.below(3000));
  let outcome = await simulation.start(seeds, options, stopAfterMs);
  if (outcome.status.state === 'stopped') outcome = await simulation.resume([], {});
  check(outcome, sites, seeds, options, !hasRetries);
  if (faults === NO_FAULTS && stopAfterMs === undefined) checkNothingWasted(outcome, simulation);

  if (random.chance(0.4)) {
    const forced = maybe(0.5, random.pick(urls));
    if (options.maxDepth !== undefined) options.maxDepth += random.below(3);
    if (options.maxPages !== undefined) options.maxPages += random.below(8);
    const before = outcome.records.find((record) => record.url === forced);
    const resumedAt = world.time.now;
    outcome = await simulation.resume(forced ? [toSeed(forced, true)] : [], options);
    check(outcome, sites, forced ? [...seeds, forced] : seeds, options, !hasRetries && !forced);
    const after = outcome.records.find((record) => record.url === forced);
    if (before?.state === 'fetched')
      assert.ok(Date.parse(after?.fetchedAt ?? '') >= resumedAt, 'the forced seed is stale');
  }
  // A frozen worker's requests stay open past its lease, and nothing can prevent that.
  if (world.seen.freezes === 0)
    assert.ok(traffic.peak <= (options.hostConcurrency ?? 0), 'a host had too many requests');
  return world.seen;
}

function check({ records, status }: Outcome, sites: Sites, seeds: string[], options: Options, isInOrder: boolean) {
  const { maxDepth, maxPages = Infinity } = options;
  const byUrl = new Map(records.map((record) => [record.url, record]));
  const fetched = records.filter((record) => record.state === 'fetched');
  const truth = search(sites, seeds, maxDepth);
  const pages = [...truth].filter(([url]) => !sites.get(url)?.status);

  assert.equal(status.state, 'finished');
  assert.equal(byUrl.size, records.length, 'a URL has two records');
  assert.equal(fetched.length, Math.min(maxPages, pages.length), 'the number of pages is wrong');
  if (fetched.length < maxPages)
    assert.ok(
      records.every((record) => record.state !== 'pending'),
      'a URL is left pending',
    );
  const reached = search(sites, seeds, maxDepth, (url) => byUrl.get(url)?.state !== 'pending');
  assert.deepEqual(new Map(records.map((record) => [record.url, record.depth])), reached);
  if (isInOrder) {
    const deepest = Math.max(...fetched.map((record) => record.depth));
    const leftOut = pages.filter(([url, depth]) => depth < deepest && byUrl.get(url)?.state !== 'fetched');
    assert.deepEqual(leftOut, [], 'a shallower page is left out');
  }

  for (const { url, depth, parent, state, data } of records) {
    assert.deepEqual(data, state === 'fetched' ? [url] : undefined);
    if (parent === undefined) assert.ok(seeds.includes(url));
    else
      assert.equal(
        byUrl.get(parent)?.depth,
        sites.get(parent)?.location ? depth : depth - 1,
        'a parent is off the path',
      );
  }
  for (const [state, count] of Object.entries(status.counts)) {
    assert.equal(count, records.filter((record) => record.state === state).length, `the count of ${state} is wrong`);
  }
  for (const { depth, pages } of status.levels) {
    assert.equal(
      pages,
      fetched.filter((record) => record.depth === depth).length,
      `the count of level ${depth} is wrong`,
    );
  }
}

function checkNothingWasted({ records }: Outcome, { traffic }: Simulation) {
  for (const { url, attempts } of records) assert.equal(traffic.count(url), attempts, 'a request was thrown away');
}
