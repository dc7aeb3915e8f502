import assert from 'node:assert/strict';
import type { Options } from '../../src/model/options.js';
import { toSeed } from '../../src/model/seeds.js';
import { recordsIn } from '../../src/storage/segment.js';
import { type Random, seededRandom } from '../support/random.js';
import { times } from '../support/site.js';
import { Simulation } from './simulation.js';
import { randomSites, type Sites, search } from './sites.js';
import { AWAY, CHALLENGE } from './traffic.js';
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

  const scope = random.pick(['any', 'any', 'domain', 'host', 'prefix'] as const);
  // A seed that redirects moves its scope, which the directed tests cover.
  const fitToSeed = urls.filter((url) => scope === 'any' || !sites.get(url)?.location);
  const seeds = [fitToSeed[0], ...times(random.below(scope === 'any' ? 2 : 5), () => random.pick(fitToSeed))];
  const options: Options = {
    scope,
    maxDepth: maybe(0.4, 1 + random.below(5)),
    maxPages: maybe(0.5, 1 + random.below(urls.length)),
    lookAhead: maybe(0.25, random.below(3)),
    hostConcurrency: 1 + random.below(6),
    concurrency: 1 + random.below(8),
  };
  const hasOutage = !hasRetries && random.chance(0.4);
  if (hasOutage) {
    options.maxWait = random.pick(['3s', '15m']);
    planOutage(simulation, random);
  }
  const stopAfterMs = maybe(0.2, random.below(3000));
  const settled = async (first: Outcome) => {
    let last = first;
    for (let runs = 0; last.status.state === 'stopped' && runs < 20; runs++) last = await simulation.resume([], {});
    return last;
  };
  let outcome = await settled(await simulation.start(seeds, options, stopAfterMs));
  // Under several scopes, a page may come to be reached only through a deeper one.
  const isInOrder = !hasRetries && !hasOutage && (scope !== 'prefix' || seeds.length === 1);
  check(outcome, sites, seeds, options, isInOrder);
  if (faults === NO_FAULTS && stopAfterMs === undefined && !hasOutage) checkNothingWasted(outcome, simulation);

  if (random.chance(0.4)) {
    const forced = maybe(0.5, random.pick(fitToSeed));
    if (options.maxDepth !== undefined) options.maxDepth += random.below(3);
    if (options.maxPages !== undefined) options.maxPages += random.below(8);
    const before = outcome.records.find((record) => record.url === forced);
    const resumedAt = world.time.now;
    outcome = await settled(await simulation.resume(forced ? [toSeed(forced, true)] : [], options));
    if (forced) seeds.push(forced);
    check(outcome, sites, seeds, options, isInOrder && !forced);
    const after = outcome.records.find((record) => record.url === forced);
    if (before?.state === 'fetched')
      assert.ok(Date.parse(after?.fetchedAt ?? '') >= resumedAt, 'the forced seed is stale');
  }
  if (!hasRetries && random.chance(0.5)) {
    traffic.intercept = undefined;
    simulation.onCommit = undefined;
    const edited = editSites(sites, random);
    const again = await settled(await simulation.again());
    checkChanges(outcome, again, sites, seeds, options, edited);
  }
  assert.ok(traffic.peak <= (options.hostConcurrency ?? 0), 'a host had too many requests');
  assert.equal(traffic.strays, 0, 'a worker made a request after it had lost its lane');
  return world.seen;
}

/** One host goes away, or challenges everyone, some time after a page of it is stored. */
function planOutage(simulation: Simulation, random: Random) {
  const { world, traffic } = simulation;
  const answer = random.pick([AWAY, CHALLENGE]);
  simulation.onCommit = (segment) => {
    const page = recordsIn(segment).find(({ state }) => state === 'fetched');
    if (!page || traffic.intercept) return;
    const from = world.time.now + random.below(200);
    const until = from + 10_000 + random.below(10_000);
    const isDown = (url: string) =>
      url.startsWith(new URL(page.request.url).origin) && world.time.now >= from && world.time.now < until;
    traffic.intercept = (url) => (isDown(url) ? answer : undefined);
  };
}

/** Returns the pages that now read otherwise. Some of them lose a link, and some other pages go. */
function editSites(sites: Sites, random: Random) {
  const edited = new Set<string>();
  for (const [url, page] of sites) {
    if (page.status || !random.chance(0.15)) continue;
    if (random.chance(0.3)) sites.set(url, { ...page, links: [], status: 404 });
    else sites.set(url, { ...page, edits: 1, links: page.links.slice(random.below(2)) });
    edited.add(url);
  }
  return edited;
}

function checkChanges(
  before: Outcome,
  after: Outcome,
  sites: Sites,
  seeds: string[],
  options: Options,
  edited: Set<string>,
) {
  const pagesOf = ({ records }: Outcome) =>
    new Set(records.filter(({ state }) => state === 'fetched').map(({ url }) => url));
  const [had, has] = [pagesOf(before), pagesOf(after)];
  const live = [...search(sites, seeds, { scope: options.scope }).keys()].filter((url) => !sites.get(url)?.status);
  const isLimited = options.maxDepth !== undefined || options.maxPages !== undefined;
  assert.equal(after.status.state, 'finished');
  if (!isLimited) assert.deepEqual(has, new Set(live));
  for (const url of new Set([...had, ...has])) {
    const change = after.changes.get(url);
    if (has.has(url)) assert.equal(change, had.has(url) ? (edited.has(url) ? 'changed' : 'unchanged') : 'added');
    else if (live.includes(url)) assert.equal(change, 'unknown', 'a page that is still there is not kept');
    else assert.ok(change === 'removed' || (isLimited && change === 'unknown'), 'a page that is gone is not removed');
  }
  for (const [change, count] of Object.entries(after.status.changes ?? {})) {
    assert.equal(
      count,
      [...after.changes.values()].filter((one) => one === change).length,
      `the count of ${change} is wrong`,
    );
  }
}

function check({ records, status }: Outcome, sites: Sites, seeds: string[], options: Options, isInOrder: boolean) {
  const { maxPages = Infinity } = options;
  const byUrl = new Map(records.map((record) => [record.url, record]));
  const fetched = records.filter((record) => record.state === 'fetched');
  const truth = search(sites, seeds, options);
  const pages = [...truth].filter(([url]) => !sites.get(url)?.status);

  assert.equal(status.state, 'finished');
  assert.equal(byUrl.size, records.length, 'a URL has two records');
  assert.equal(fetched.length, Math.min(maxPages, pages.length), 'the number of pages is wrong');
  if (fetched.length < maxPages)
    assert.ok(
      records.every((record) => record.state !== 'pending'),
      'a URL is left pending',
    );
  const reached = search(sites, seeds, options, (url) => byUrl.get(url)?.state !== 'pending');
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
