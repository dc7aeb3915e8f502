import { expect, test, vi } from 'vitest';
import { removeCrawlsEndedBefore } from '../../src/api/removal.js';
import { fireSchedule } from '../../src/api/schedules.js';
import { linksTo, serve } from '../support/site.js';
import { startApi } from './start-api.js';

/** Two pages, of which the second answers only while the site is open. */
async function shopSite() {
  const state = { isOpen: true, price: 1 };
  const site = await serve({
    '/': linksTo('/tea'),
    '/tea': () => (state.isOpen ? `<p>${state.price}</p>` : undefined),
  });
  const asked = (times: number) => vi.waitUntil(() => site.count('/tea') >= times, 30_000);
  return { ...site, state, asked };
}

test('since inherits seeds and options and counts the changes, and replay makes no request', async () => {
  const { run } = await startApi();
  const shop = await shopSite();
  const first = await run({ seeds: [shop.url], maxDepth: 5 });
  shop.state.price = 2;
  const second = await run({ since: first.id });
  expect(second).toMatchObject({ since: first.id, options: { maxDepth: 5 }, changes: { changed: 1, unchanged: 1 } });
  const requests = shop.hits.length;
  expect(await run({ replay: second.id })).toMatchObject({ state: 'finished', counts: { fetched: 2 } });
  expect(shop.hits).toHaveLength(requests);
});

test("naming a crawl in since gives neither its credentials nor the owner's earlier permissions", async () => {
  const { backend, call, run } = await startApi();
  const [shop, other] = [await shopSite(), await serve({ '*': linksTo() })];
  const seed = shop.url.replace('//', '//ann:secret@');
  const { id } = await run({ seeds: [seed], headers: { 'x-key': 'secret' }, webhook: `${shop.url}secret` });
  expect((await call('POST /crawls', { since: id, seeds: [other.url] })).status).toBe(403);

  shop.routes['/'] = linksTo(other.url);
  const wider = await run({ since: id, scope: 'any' });
  await run({ since: id, seeds: [other.url], headers: {} });
  expect(shop.hits.findLast(({ path }) => path === '/')?.headers['x-key']).toBe('secret');
  expect(other.pageHits()).toHaveLength(2);
  expect(other.hits.flatMap(({ headers }) => headers['x-key'] ?? headers.authorization ?? [])).toEqual([]);
  expect(JSON.stringify([wider, await call('GET /crawls')])).not.toContain('secret');

  backend.owner.options = {};
  const requests = shop.hits.length;
  await run({ since: id });
  expect(shop.hits).toHaveLength(requests);
});

test('a crawl cannot be deleted while a running or stopped one consults it', async () => {
  const { backend, call, ended, run } = await startApi();
  const shop = await shopSite();
  const first = await run({ seeds: [shop.url] });
  shop.state.isOpen = false;
  const { id } = (await call('POST /crawls', { since: first.id })).json;
  await shop.asked(2);
  expect((await call(`DELETE /crawls/${first.id}`)).json).toMatchObject({
    status: 409,
    detail: expect.stringContaining(id),
  });
  expect((await call('POST /crawls', { since: id })).status).toBe(409);
  await call(`POST /crawls/${id}/stop`);
  await removeCrawlsEndedBefore(backend, Date.parse((await ended(id)).endedAt));
  expect((await call(`GET /crawls/${first.id}`)).json.reason).toBe('complete');

  shop.state.isOpen = true;
  await call(`POST /crawls/${id}/resume`);
  expect((await ended(id)).changes.unchanged).toBe(2);
  expect((await call(`DELETE /crawls/${first.id}`)).status).toBe(202);
});

test('a schedule never overlaps itself, goes on from its last finished crawl, and outlasts the retention', async () => {
  const { backend, call, ended } = await startApi();
  const shop = await shopSite();
  const fire = async (options = {}): Promise<Record<string, string>> =>
    fireSchedule(backend, { schedule: 'Nightly', body: { seeds: [shop.url], ...options } });
  const listed = async () => (await call('GET /crawls')).json.crawls.map(({ id }) => id);

  const [{ started: first }] = await Promise.all([fire({ maxDepth: 5 }), fire({ maxDepth: 5 })]);
  await ended(first);
  expect(await listed()).toEqual([first]);

  shop.state.isOpen = false;
  const { started: second } = await fire();
  await shop.asked(2);
  expect(await fire()).toEqual({ stillRunning: second });
  await call(`POST /crawls/${second}/stop`);
  await ended(second);

  shop.state.isOpen = true;
  const third = await ended((await fire()).started);
  expect(third).toMatchObject({ since: first, changes: { unchanged: 2 } });
  // The schedule no longer names it.
  expect(third.options.maxDepth).toBeUndefined();

  await vi.waitFor(async () => {
    await removeCrawlsEndedBefore(backend, Infinity, ['Nightly']);
    expect(await listed()).toEqual([third.id]);
  }, 30_000);
});

test('a schedule goes on with the crawl that ran out of time', async () => {
  const { backend, ended } = await startApi();
  const shop = await shopSite();
  const firing = { schedule: 'nightly', body: { seeds: [shop.url], delayMs: 300, maxDuration: '0.1s' } };
  const { started } = (await fireSchedule(backend, firing)) as { started: string };
  expect((await ended(started)).reason).toBe('max-duration');
  expect(await fireSchedule(backend, firing)).toEqual({ resumed: started });
});
