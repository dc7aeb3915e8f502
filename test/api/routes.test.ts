import { expect, onTestFinished, test, vi } from 'vitest';
import { removeCrawlsEndedBefore } from '../../src/api/removal.js';
import { pageSchema, statusSchema } from '../../src/api/schemas.js';
import { ApiClient } from '../../src/client/client.js';
import { toProgram } from '../../src/model/program.js';
import { randomSite } from '../support/random.js';
import { pathOf } from '../support/run.js';
import { linksTo, serve } from '../support/site.js';
import { startApi } from './start-api.js';

test('a crawl is started once per key, and its records come in pages', async () => {
  const { call, ended } = await startApi();
  const { routes, depths } = randomSite(50, 1);
  const site = await serve(routes);
  const post = (body: object) => call('POST /crawls', body, { 'idempotency-key': 'k' });
  const [first, second] = await Promise.all([post({ seeds: [site.url] }), post({ seeds: [site.url] })]);
  expect([first.status, second.json.id]).toEqual([202, first.json.id]);
  expect((await post({ seeds: [site.url], maxDepth: 1 })).status).toBe(422);
  const { id } = statusSchema.parse(await ended(first.json.id));

  const records = [];
  for (let cursor = ''; cursor !== undefined; ) {
    const { json } = await call(`GET /crawls/${id}/pages?limit=7&state=fetched${cursor && `&cursor=${cursor}`}`);
    records.push(...json.pages);
    cursor = json.next;
  }
  expect(records.map((record) => [pathOf(record), record.depth]).sort()).toEqual(Object.entries(depths).sort());
  expect(site.pageHits()).toHaveLength(50);

  const page = await call(`GET /crawls/${id}/page?url=${site.url}`);
  expect(pageSchema.parse(page.json).body).toBe(routes['/']);
  expect(page.headers).toMatchObject({ 'content-type': 'application/json', 'x-content-type-options': 'nosniff' });
});

test('a running crawl can be stopped, and only then resumed or deleted', async () => {
  const { call, ended } = await startApi();
  const site = await serve({ '/': linksTo('/slow'), '/slow': ({ nth }) => (nth > 1 ? '' : undefined), '/more': '' });
  const { id } = (await call('POST /crawls', { seeds: [site.url] })).json;
  await vi.waitUntil(() => site.count('/slow'), 30_000);
  expect([(await call(`POST /crawls/${id}/resume`)).status, (await call(`DELETE /crawls/${id}`)).status]).toEqual([
    409, 409,
  ]);
  await call(`POST /crawls/${id}/stop`);
  expect((await ended(id)).state).toBe('stopped');

  const list = await call('POST /seed-lists', { seeds: [`${site.url}more`] });
  await call(`POST /crawls/${id}/resume`, { seedLists: [list.json.id], forceSeeds: [site.url] });
  expect([(await ended(id)).counts.fetched, site.count('/')]).toEqual([3, 2]);
  expect((await call(`DELETE /crawls/${id}`)).status).toBe(202);
  await vi.waitUntil(async () => (await call(`GET /crawls/${id}`)).status === 404, 30_000);
});

test('crawls are listed newest first and by label, and a retention removes only the old', async () => {
  const { backend, call, run } = await startApi();
  const site = await serve({ '/': '' });
  const old = await run({ seeds: [site.url], labels: { team: 'a' } });
  const young = await run({ seeds: [site.url] });
  const listed = async (query = '') => (await call(`GET /crawls${query}`)).json.crawls.map(({ id }) => id);
  expect([await listed(), await listed('?label=team=a')]).toEqual([[young.id, old.id], [old.id]]);
  await removeCrawlsEndedBefore(backend, Date.parse(young.endedAt));
  await vi.waitFor(async () => expect(await listed()).toEqual([young.id]), 30_000);
});

test('the seeds of a start that died are removed by a later start', async () => {
  const { backend, call, run } = await startApi({ log() {} });
  const site = await serve({ '/': '' });
  const created = vi.spyOn(backend.blobs, 'create');
  vi.spyOn(backend.table, 'swap').mockRejectedValueOnce(new Error('The table is away'));
  expect((await call('POST /crawls', { seeds: [site.url] })).status).toBe(500);
  const [[blob]] = created.mock.calls;
  await run({ seeds: [site.url] });
  expect(await backend.blobs.read(blob)).toBeDefined();
  backend.clock = { ...backend.clock, now: () => Date.now() + 2 * 3_600_000 };
  await call('POST /crawls', { seeds: [site.url] });
  expect(await backend.blobs.read(blob)).toBeUndefined();
});

test("the client waits out API Gateway's 500, and sends a token to serve", async () => {
  vi.stubEnv('RIPPLECRAWL_TOKEN', 'sesame');
  onTestFinished(() => void vi.unstubAllEnvs());
  const busy = { status: 500, headers: { 'x-amzn-requestid': '1' }, delayMs: 600 };
  const gateway = await serve({ '/crawls': ({ nth }) => (nth < 4 ? busy : '{}') });
  expect(await new ApiClient(gateway.url).json('GET', 'crawls')).toEqual({});
  expect(gateway.hits[0].headers.authorization).toBe('Bearer sesame');
});

test('refusals are problem documents that name the cause', async () => {
  const { call } = await startApi();
  const seeds = ['http://127.0.0.1:9/'];
  for (const [line, body, status, detail] of [
    ['POST /crawls', { seeds, maxPage: 1 }, 400, /maxPages/],
    ['POST /crawls', { seeds: [...seeds, 'file:///etc/passwd'] }, 400, /seeds\[1\]/],
    ['POST /crawls', { seeds, headers: { Host: 'other.example' } }, 400, /Host header/],
    ['POST /crawls', {}, 400, /seed/],
    ['POST /crawls', { seeds, allowPrivate: true }, 403, /owner/],
    ['POST /crawls', { seeds, crawler: './x.js' }, 403, /owner/],
    ['POST /crawls', { seeds, ceiling: 1001 }, 403, /at most 1000/],
    ['POST /crawls', { seeds: ['x'.repeat(3_000_001)] }, 413, /seed-lists/],
    ['POST /crawls', { since: 'absent' }, 404, /no crawl "absent"/],
    ['POST /crawls', { since: '../a' }, 400, /since must be the id/],
    ['POST /crawls', { since: 'a', replay: 'a' }, 400, /not both/],
    ['POST /crawls', { seeds, seedLists: ['a'] }, 400, /seedLists must be/],
    ['POST /crawls', { seeds, exports: [{ name: '../a' }] }, 400, /exports\[0\].*name/],
    ['POST /crawls', { seeds, exports: [{ format: 'csv' }] }, 400, /This server writes no exports/],
    ['GET /crawls?stat=running', undefined, 400, /state/],
    ['GET /crawls/absent', undefined, 404, /no crawl/],
    ['PUT /crawls', undefined, 405, /POST/],
  ] as const) {
    const problem = {
      headers: { 'content-type': 'application/problem+json' },
      json: { status, detail: expect.stringMatching(detail) },
    };
    expect(await call(line, body), line).toMatchObject({ status, ...problem });
  }
});

test("a caller's seed does not lift the guard, and does not get the owner's headers", async () => {
  const site = await serve({ '/': '' });
  const guarded = await startApi({ owner: { options: {}, maxCeiling: 1000 } });
  expect((await guarded.run({ seeds: [site.url] })).reasons).toEqual({ 'private-address': 1 });
  const program = () => toProgram({ seeds: ['http://127.0.0.1:9/'], headers: { 'x-key': 'secret' } });
  expect((await (await startApi({ program })).call('POST /crawls', { seeds: [site.url] })).status).toBe(403);
  expect(site.hits).toEqual([]);
});

test('a web page cannot call it', async () => {
  const { call } = await startApi();
  for (const headers of [
    { origin: 'https://page.example' },
    { 'sec-fetch-site': 'cross-site' },
    { host: 'rebound.example' },
  ]) {
    expect((await call('GET /crawls', undefined, headers)).status).toBe(403);
  }
});

test("the OpenAPI document has the routes, and a caller's options but not the owner's", async () => {
  const { paths } = (await (await startApi()).call('GET /openapi.json')).json;
  const options = Object.keys(paths['/crawls'].post.requestBody.content['application/json'].schema.properties);
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(['/crawls/{id}/resume', '/crawls/{id}/page']));
  expect([options.includes('maxDepth'), options.includes('allowPrivate')]).toEqual([true, false]);
});
