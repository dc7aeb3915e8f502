import { readFileSync } from 'node:fs';
import { request } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createApi } from '../../src/api/app.js';
import type { Backend } from '../../src/api/backend.js';
import { ApiClient } from '../../src/client/client.js';
import { openLocalBackend } from '../../src/local/backend.js';
import { Folder } from '../../src/local/folder.js';
import { checkListenOptions, listen } from '../../src/local/listen.js';
import { MemoryBlobs } from '../../src/local/memory-blobs.js';
import { MemoryTable } from '../../src/local/memory-table.js';
import { createConsoleApp, servedFrom } from '../../src/local/serve/app.js';
import { servedFromApi } from '../../src/local/serve/remote.js';
import type { CrawlStatus } from '../../src/model/status.js';
import { filesIn } from '../results/support.js';
import { randomSite } from '../support/random.js';
import { cli, jsonLines, pathOf, scratch, startCli } from '../support/run.js';
import { linksTo, serve, times } from '../support/site.js';

async function startServe(out: string) {
  const server = startCli(['serve', '--port', 0, '--out', out, '--allow-private']);
  const url = await vi.waitUntil(() => server.output.stdout.trim(), 30_000);
  const post = (body: object) => new ApiClient(url).json('POST', 'crawls', { body });
  return { ...server, post, at: (...args: (string | number)[]) => cli(...args, '--api', url) };
}

test('the commands work against serve as on a folder, and its crawls outlast a kill', async () => {
  const { routes } = randomSite(30, 9);
  const site = await serve(routes);
  const out = scratch();
  const first = await startServe(out);
  const { id } = JSON.parse((await first.at('crawl', site.url, '--max-pages', 5, '--json')).stdout);
  first.child.kill('SIGKILL');
  await first.done;

  const { at } = await startServe(out);
  expect((await at('crawl', '--resume', '--out', id, '--max-pages', 99)).stderr).toContain('Finished: 30 pages');
  const [exported, why, report, list] = await Promise.all([
    at('export', id, '--with', 'html'),
    at('why', id, `${site.url}page/9`),
    at('report', id, '--to', '-'),
    at('list'),
  ]);
  expect(Object.fromEntries(jsonLines(exported.stdout).map((page) => [pathOf(page), page.html]))).toEqual(routes);
  expect([why.stdout, report.stdout, list.stdout]).toEqual(
    ['is fetched', '/page/29', id].map((text) => expect.stringContaining(text)),
  );
  expect((await at('delete', id)).code).toBe(0);
});

test("serve writes a crawl's exports before it announces the end, and deletes them with the crawl", async () => {
  const [site, out] = [await serve({ '/': linksTo('/pear'), '/pear': '<h1>Pear</h1>' }), scratch()];
  const folder = await Folder.hold(out);
  const written = (name: string) => filesIn(`${out}/exports`).filter((file) => file.includes(`/${name}/`));
  const atEnd: string[][] = [];
  const terms = { owner: OWNER, folder: out, onEnd: () => void atEnd.push(written('markdown')) };
  const first = await openLocalBackend(folder, terms);
  const call = async (backend: Backend, method: string, path: string, body?: object) =>
    (await createApi(backend).request(path, { method, body: JSON.stringify(body) })).json();
  const receiver = await serve({ '/': '' });
  const request = { seeds: [site.url], exports: [{ format: 'markdown' }], webhook: receiver.url };
  const { id } = await call(first, 'POST', '/crawls', request);
  await vi.waitUntil(() => atEnd.length, 30_000);
  expect(atEnd).toEqual([[expect.stringMatching(/index\.md$/), expect.stringMatching(/pear\.md$/)]]);
  expect(JSON.parse(String(receiver.hits[0]?.body)).exports).toMatchObject([{ name: 'markdown', state: 'written' }]);

  // One that a shutdown cuts short is completed by the next process.
  await first.close();
  const { location } = await call(first, 'POST', `/crawls/${id}/exports`, { format: 'csv', name: 'sheet' });
  const second = await openLocalBackend(folder, terms);
  onTestFinished(() => second.close().then(() => folder.close()));
  const states = async () =>
    (await call(second, 'GET', `/crawls/${id}/exports`)).exports.map(({ state }: { state: string }) => state);
  await vi.waitFor(async () => expect(await states()).toEqual(['written', 'written']), 30_000);
  expect(readFileSync(new URL('part-00000.csv', location), 'utf8')).toContain('/pear,fetched');

  await call(second, 'DELETE', `/crawls/${id}`);
  await vi.waitFor(() => expect(filesIn(`${out}/exports`)).toEqual([]), 30_000);
});

const OWNER = { options: { allowPrivate: true }, maxCeiling: 1000 };

/** A site whose second page stays away until it is let go. */
async function stalledSite() {
  let letGo = () => {};
  const isFree = new Promise<void>((resolve) => {
    letGo = resolve;
  });
  const site = await serve({ '/': linksTo('/late'), '/late': () => isFree.then(() => 'Late') });
  return { ...site, letGo };
}

test('after a kill, serve resumes what was running and posts its end', async () => {
  const [site, hook, out] = [await stalledSite(), await serve({ '/': 'Thanks' }), scratch()];
  const first = await startServe(out);
  await first.post({ seeds: [site.url], webhook: hook.url });
  await vi.waitUntil(() => site.count('/late'), 30_000);
  first.child.kill('SIGKILL');
  await first.done;
  site.letGo();

  const { output } = await startServe(out);
  await vi.waitUntil(() => output.stderr.includes('finished (complete), 2 pages'), 30_000);
  expect(hook.hits.map(({ body }) => JSON.parse(body).state)).toEqual(['finished']);
});

test('the next process takes over what a shutdown stopped, and not what a caller stopped', async () => {
  const store = { table: new MemoryTable(), blobs: new MemoryBlobs() };
  const site = await serve({ '/': linksTo(...times(3, (i) => `/${i}`)), '*': 'Page' });
  const ends: string[] = [];
  const onEnd = ({ labels, state }: CrawlStatus) => void ends.push(`${labels.name} ${state}`);
  const first = await openLocalBackend(store, { owner: OWNER, onEnd });
  const post = async (path: string, body = {}) =>
    (await createApi(first).request(path, { method: 'POST', body: JSON.stringify(body) })).json();
  await post('/crawls', { seeds: [site.url], delayMs: 400, labels: { name: 'left' } });
  const { id } = await post('/crawls', { seeds: [site.url], delayMs: 400, labels: { name: 'unwanted' } });
  await post(`/crawls/${id}/stop`);
  await first.close();
  ends.length = 0;

  const second = await openLocalBackend(store, { owner: OWNER, onEnd });
  await second.takeOver();
  await vi.waitUntil(() => ends.includes('left finished'), 30_000);
  await second.close();
  expect(ends).toEqual(['left finished']);
});

test('an end that could not be announced is announced by the next process, once', async () => {
  const store = { table: new MemoryTable(), blobs: new MemoryBlobs() };
  const site = await serve({ '/': 'Page' });
  const log = vi.fn();
  function die(): never {
    throw new Error('Killed');
  }
  const first = await openLocalBackend(store, { owner: OWNER, onEnd: die, log });
  await createApi(first).request('/crawls', { method: 'POST', body: JSON.stringify({ seeds: [site.url] }) });
  await vi.waitUntil(() => log.mock.calls.length, 30_000);

  const onEnd = vi.fn();
  for (const _ of times(2, String)) {
    const next = await openLocalBackend(store, { owner: OWNER, onEnd });
    await next.takeOver();
    await next.close();
  }
  expect(onEnd.mock.calls).toEqual([[expect.objectContaining({ state: 'finished' })]]);
});

test('beyond loopback it needs a token, which all but the page and the health check then ask for', async () => {
  expect(() => checkListenOptions({ host: '0.0.0.0' })).toThrow('needs a token');
  expect(() => checkListenOptions({ host: '0.0.0.0', token: 'short' })).toThrow('at least 16');

  const token = 'a-secret-of-the-whole-team';
  const backend = await openLocalBackend({ table: new MemoryTable(), blobs: new MemoryBlobs() }, { owner: OWNER });
  const { url, close } = await listen(createConsoleApp(servedFrom(backend, { name: '', defaults: {} })).app, 0, {
    token,
  });
  onTestFinished(close);
  const statusOf = async (path: string, headers = {}) => (await request(url + path, { headers })).statusCode;
  const authorization = `Bearer ${token}`;
  expect(await Promise.all(['/', '/healthz', '/crawls', '/console/host'].map((path) => statusOf(path)))).toEqual([
    200, 200, 401, 401,
  ]);
  expect(await statusOf('/crawls', { authorization: `${authorization}!` })).toBe(401);
  expect(await statusOf('/crawls', { authorization, host: 'crawler.example' })).toBe(200);
  expect(await statusOf('/crawls', { authorization, origin: 'https://page.example' })).toBe(403);

  const ticket = await fetch(`${url}/console/tickets`, {
    method: 'POST',
    headers: { authorization },
    body: '{"path": "crawls"}',
  });
  const { href } = await ticket.json();
  expect([await statusOf(`/${href}`), await statusOf(`/${href}`)]).toEqual([200, 404]);

  vi.stubEnv('RIPPLECRAWL_TOKEN', token);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await new ApiClient(url).json('GET', 'crawls')).toEqual({ crawls: [] });
});

test("ui --api passes on the API's own paths and refusals, and nothing else", async () => {
  const refusal = { 'content-type': 'application/problem+json' };
  const stack = await serve({
    '/v1/crawls?limit=1': '{}',
    '/v1/crawls/a/pages?q=caf%C3%A9%20au': '{"pages": []}',
    '/v1/crawls/a/resume': { status: 409, headers: refusal, body: '{"detail": "It is running"}' },
  });
  const { api } = await servedFromApi(`${stack.url}v1`);
  expect(await (await api.request('/crawls/a/pages?q=café+au')).json()).toEqual({ pages: [] });
  const resumed = await api.request('/crawls/a/resume', { method: 'POST' });
  expect(await resumed.json()).toMatchObject({ status: 409, detail: 'It is running' });

  const calls = stack.hits.length;
  for (const path of [`/${stack.url}other`, '/crawls/..%2F..%2Fother', '/other']) {
    expect((await api.request(path)).status).toBe(404);
  }
  expect(stack.hits).toHaveLength(calls);
});
