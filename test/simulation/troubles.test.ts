import { expect, test } from 'vitest';
import type { Failure } from '../../src/model/failure.js';
import type { Reply } from '../../src/model/reply.js';
import { times } from '../support/site.js';
import { atStep, calm, fetchedIn, star, url } from './directed.js';
import type { Simulation } from './simulation.js';
import type { Sites } from './sites.js';
import { AWAY, CHALLENGE } from './traffic.js';

const page = (text: string): Reply => ({ status: 200, headers: {}, body: Buffer.from(text) });
const pause = (seconds: number): Reply => ({ status: 429, headers: {}, retryAfterMs: seconds * 1000 });
const TO_LOGIN: Reply = { status: 302, headers: {}, location: url('login') };

/** From the nth request on, for a time, the URLs that match give this answer. */
function spell({ traffic, world }: Simulation, nth: number, ms: number, answer: Reply | Failure, match = /./) {
  let until: number | undefined;
  traffic.intercept = (asked) => {
    if (traffic.log.length >= nth) until ??= world.time.now + ms;
    return world.time.now < (until ?? 0) && match.test(asked) ? answer : undefined;
  };
}

const chain = (size: number): Sites =>
  new Map(times(size, (i) => [url(i), { ms: 5, links: i + 1 < size ? [url(i + 1)] : [] }]));

test.each([
  ['no answer', AWAY],
  ['503', { status: 503, headers: {} }],
  ['500', { status: 500, headers: {} }],
  ['403', { status: 403, headers: {} }],
  ['429', { status: 429, headers: {} }],
  ['a challenge', CHALLENGE],
  ['a block page', page('We are checking your browser')],
  ['a redirect', { ...TO_LOGIN, location: 'http://elsewhere.example/wait' }],
])('a minute of %s costs no page and no attempt', async (_, answer) => {
  const simulation = calm(star(60));
  spell(simulation, 20, 60_000, answer);
  const { records, status } = await simulation.start([url('')], { scope: 'host' });
  expect(status).toMatchObject({
    reason: 'complete',
    counts: { fetched: 61, failed: 0, redirected: 0 },
    items: 61,
    waits: [],
  });
  expect(records.filter(({ attempts }) => attempts !== 1)).toEqual([]);
  expect(simulation.traffic.controls.length).toBeLessThan(20);
});

test('a block that spoils only the last two pages is noticed', async () => {
  const simulation = calm(star(10));
  spell(simulation, 10, 60_000, page('We are checking your browser'));
  await simulation.start([url('')], { hostConcurrency: 1 });
  expect([7, 8, 9].map((i) => simulation.traffic.count(url(i)))).toEqual([1, 2, 2]);
});

test('the one page that is pending outlasts an outage, even with a single attempt', async () => {
  const simulation = calm(chain(5));
  spell(simulation, 3, 30_000, AWAY);
  expect(fetchedIn(await simulation.start([url(0)], { maxAttempts: 1 }))).toHaveLength(5);
});

test('a host that stays away leaves its pages pending, holds up no other host, and is resumed', async () => {
  const deep = new Map(times(6, (i) => [url(i, 'two'), { ms: 5, links: [url(i + 1, 'two')] }] as const));
  const simulation = calm(new Map([...star(200), ...deep]));
  spell(simulation, 10, Infinity, AWAY, /one/);
  const { status, records } = await simulation.start([url(''), url(0, 'two')], { maxWait: '1m', lookAhead: 0 });
  expect(status).toMatchObject({
    state: 'stopped',
    reason: 'unreachable',
    waits: [{ host: 'one.example', givenUp: true }],
  });
  expect(records.filter(({ url, state }) => url.includes('one') && state === 'failed')).toEqual([]);
  expect(simulation.traffic.log.find((request) => request.url === url(5, 'two'))?.start).toBeLessThan(1_020_000);
  simulation.traffic.intercept = undefined;
  expect((await simulation.resume([], {})).status).toMatchObject({
    reason: 'complete',
    counts: { fetched: 207 },
    waits: [],
  });
});

test('a worker that dies as an outage begins to last leaves no work parked', async () => {
  for (const nth of times(14, (i) => 3 + i)) {
    const simulation = calm(star(30));
    spell(simulation, 5, 8000, AWAY);
    atStep(simulation, 'create segments', nth, (process) => process.sleep(500).then(() => process.crash()));
    expect((await simulation.start([url('')], {})).status).toMatchObject({
      reason: 'complete',
      counts: { fetched: 31 },
    });
  }
});

test('a page that was started from the links of a spoiled one has a record all the same', async () => {
  const sites: Sites = new Map([...star(3, { links: [url('', 'two')] }), [url('', 'two'), { ms: 1, links: [] }]]);
  sites.set(url(''), { ms: 200, links: times(3, (i) => url(i)) });
  const simulation = calm(sites, 1, { timing: { segmentLines: 100, segmentMs: 1000 } });
  const { traffic, world } = simulation;
  // The control page is slow to show the block, so the other host's page is done by then.
  traffic.interceptMs = (asked) => (asked === url('') ? 300 : asked === url(2) ? 100 : 5);
  traffic.intercept = (asked) =>
    traffic.log.length > 1 && asked.includes('//one') && world.time.now < 1_003_000 ? page('Wait') : undefined;
  const { status, records } = await simulation.start([url('')], {});
  expect([records.length, status.counts.fetched]).toEqual([5, 5]);
});

test('new hosts are waited for while the network is away, and a mistyped one is not', async () => {
  const hosts = times(30, (i) => url('', `host${i}`));
  const sites: Sites = new Map([
    [url(''), { ms: 1, links: hosts }],
    ...hosts.map((host) => [host, { ms: 1, links: [] }] as const),
  ]);
  const simulation = calm(sites);
  const { traffic, world } = simulation;
  traffic.intercept = (asked) =>
    asked.includes('host7.') || (traffic.log[0]?.end < world.time.now && world.time.now < 1_020_000) ? AWAY : undefined;
  const { status, records } = await simulation.start([url('')], {});
  expect(records.filter(({ state }) => state !== 'fetched')).toMatchObject([
    { url: url('', 'host7'), reason: 'connection' },
  ]);
  expect(status.reason).toBe('complete');
  expect(status.durationMs).toBeLessThan(60_000);
});

test('a long pause that one URL asks for costs only that URL, and one that all ask for stops the crawl', async () => {
  const one = calm(star(30));
  spell(one, 0, Infinity, pause(3600), /\/7$/);
  expect((await one.start([url('')], {})).status).toMatchObject({
    counts: { fetched: 30 },
    reasons: { 'retry-after': 1 },
  });

  const all = calm(star(30));
  spell(all, 10, Infinity, pause(3600));
  const { status } = await all.start([url('')], {});
  expect(status).toMatchObject({ reason: 'unreachable', counts: { failed: 0 } });
  expect(all.traffic.log.length).toBeLessThan(16);
});

test('a pause within the limit is kept', async () => {
  const simulation = calm(star(30));
  spell(simulation, 10, 300_000, pause(300));
  expect(fetchedIn(await simulation.start([url('')], {}))).toHaveLength(31);
  expect(simulation.traffic.log.length + simulation.traffic.controls.length).toBeLessThan(40);
});

test.each([
  ['sold-out pages', page('Sold out')],
  ["a members' area", { status: 403, headers: {} }],
])('%s raise no alarm', async (_, answer) => {
  const simulation = calm(star(40));
  spell(simulation, 0, Infinity, answer, /\d$/);
  const { status } = await simulation.start([url('')], {});
  expect([status.reason, simulation.traffic.log.length]).toEqual(['complete', 41]);
  expect(simulation.traffic.controls.length).toBeLessThanOrEqual(4);
});

test('a crawl that is sent to sign in stops as logged out, and no redirect stays on record', async () => {
  const simulation = calm(star(30), 1, { hooks: () => ({ hasCredentials: () => true }) });
  spell(simulation, 10, Infinity, TO_LOGIN, /[^n]$/);
  const { status } = await simulation.start([url('')], { maxWait: '10s' });
  expect(status).toMatchObject({ reason: 'logged-out', counts: { redirected: 0 } });
});

test.each([
  ['with', 1],
  ['without', 1],
  ['with', 4],
  ['without', 4],
])('%s classify, on %i lanes, login runs once for each session', async (how, lanes) => {
  let [session, left] = [0, 0];
  const simulation = calm(star(300), lanes, {
    hooks: (process) => ({
      hasCredentials: () => true,
      classify: how === 'with' ? async (_, { location }) => (location ? 'logged-out' : undefined) : undefined,
      async login(origin, { cookies }) {
        await process.sleep(50);
        left = 100;
        cookies.store(`${origin}/`, `sid=${++session}`);
        return undefined;
      },
    }),
  });
  simulation.traffic.intercept = (asked, { cookies }) =>
    /login|robots/.test(asked) || (cookies.header(asked) === `sid=${session}` && left-- > 0) ? undefined : TO_LOGIN;
  const { status } = await simulation.start([url('')], { hostConcurrency: 8, concurrency: 2 });
  expect(status.counts).toMatchObject({ fetched: 301, redirected: 0 });
  expect(session).toBe(4);
});

test('a password that is refused is tried three times', async () => {
  let tries = 0;
  const login = async () => ({ reason: 'logged-out', message: `login failed ${++tries}` });
  const { status } = await calm(star(3), 1, { hooks: () => ({ login }) }).start([url('')], {});
  expect(status).toMatchObject({ reason: 'logged-out', waits: [{ message: 'login failed 3' }] });
});

test('a slow page is not made the control, which its host would have to wait for', async () => {
  const sites = star(40, { ms: 2000 });
  const simulation = calm(sites);
  spell(simulation, 20, Infinity, page('Sold out'), /\d$/);
  await simulation.start([url('')], {});
  expect(new Set(simulation.traffic.controls.map((control) => control.url))).toEqual(new Set([url('')]));
});

test('slow hosts leave room for a quick one', async () => {
  const slow = times(20, (i) => star(50, { ms: 8000 }, `slow${i}`));
  const simulation = calm(new Map([...slow.flatMap((site) => [...site]), ...star(300)]), 1, {
    timing: { segmentLines: 500 },
  });
  await simulation.start([...times(20, (i) => url('', `slow${i}`)), url('')], {}, 7000);
  expect(simulation.traffic.log.filter((request) => request.url.includes('//one'))).toHaveLength(301);
});

test('a run stops when its time is up', async () => {
  const { status } = await calm(star(100, { ms: 1000 })).start([url('')], { maxDuration: '5s' });
  expect(status).toMatchObject({ state: 'stopped', reason: 'max-duration' });
  expect(status.durationMs).toBeLessThan(6500);
});
