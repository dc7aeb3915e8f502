import { expect, onTestFinished, test, vi } from 'vitest';
import { createApi } from '../../src/api/app.js';
import { openLocalBackend } from '../../src/local/backend.js';
import { MemoryBlobs } from '../../src/local/memory-blobs.js';
import { MemoryTable } from '../../src/local/memory-table.js';
import { type Program, toProgram } from '../../src/model/program.js';
import { jsonLines, pathOf } from '../support/run.js';
import { linksTo, serve, times } from '../support/site.js';

async function crawledAtApi(program?: () => Program) {
  const site = await serve({
    '/': linksTo('/café', '/новости', '/gone', '/skip', ...times(5, (i) => `/p${i}`)),
    '/gone': { status: 404 },
    '/p3': '<title>Ripe PEARS</title><meta property=og:type content=fruit><h1>Pears</h1><p>See <a href=/p1>more</a>',
    '*': '<title>Page</title><p>Text',
  });
  const owner = { options: { allowRanges: ['127.0.0.0/8'] }, maxCeiling: 1000 };
  const backend = await openLocalBackend({ table: new MemoryTable(), blobs: new MemoryBlobs() }, { owner, program });
  onTestFinished(backend.close);
  const app = createApi(backend);
  async function run(options: object) {
    const { id } = await (await app.request('/crawls', { method: 'POST', body: JSON.stringify(options) })).json();
    const get = async (path: string) => app.request(`/crawls/${id}${path}`);
    const json = async (path: string) => (await get(path)).json();
    await vi.waitUntil(async () => (await json('')).state !== 'running', 30_000);
    const post = async (path: string, body: object) =>
      (await app.request(`/crawls/${id}${path}`, { method: 'POST', body: JSON.stringify(body) })).json();
    return { id, get, json, post };
  }
  return { site, backend, run, ...(await run({ seeds: [site.url], exclude: ['skip'] })) };
}

test('pages are found by words in any script and by filters, the second time too', async () => {
  const { json, backend } = await crawledAtApi();
  const found = async (query: string) => (await json(`/pages?${query}`)).pages.map(pathOf).map(decodeURI).sort();
  for (const _ of [1, 2]) {
    expect(await found('q=/CAFÉ')).toEqual(['/café']);
    expect(await found('q=caf%25C3%25A9')).toEqual(['/café']);
    expect(await found('q=Новости')).toEqual(['/новости']);
    expect(await found('q=pears+p3')).toEqual(['/p3']);
    expect(await found('status=404,500')).toEqual(['/gone']);
    expect(await found('depth=0&state=fetched&state=failed')).toEqual(['/']);
  }
  const reads = vi.spyOn(backend.blobs, 'read');
  expect([await json('/pages?q=nowhere'), reads.mock.calls]).toEqual([{ pages: [], searched: 9 }, []]);
});

test('a page comes with its Markdown, and a URL with why it was left out', async () => {
  const { json, site } = await crawledAtApi();
  const page = await json(`/page?url=${site.url}p3&with=markdown,structured&links=false`);
  expect(page).toMatchObject({ markdown: '# Pears\n\nSee more', links: [`${site.url}p1`] });
  expect([page.structured.openGraph, page.body]).toEqual([{ type: 'fruit' }, undefined]);
  expect((await json('/pages?q=pears&with=text')).pages).toMatchObject([{ text: 'Pears\nSee more' }]);
  expect(await json(`/why?url=${site.url}skip`)).toMatchObject({ reason: 'excluded', chain: [{ url: site.url }] });
  expect(await json('/pages?with=markdwn')).toMatchObject({ status: 400, detail: expect.stringContaining('markdown') });
});

test("inspect tries the owner's handler and a selector on a stored page, and shows no secret", async () => {
  const { post, site } = await crawledAtApi(() =>
    toProgram({
      autoLinks: true,
      visit: {
        default() {},
        fruit({ $, emit, enqueue }) {
          emit({ name: $('h1').text() });
          enqueue({ url: '/stock', headers: { 'x-key': 'secret' } });
        },
      },
    }),
  );
  const seen = await post('/inspect', { url: `${site.url}p3`, type: 'fruit', select: 'p a' });
  expect(seen).toMatchObject({ data: [{ name: 'Pears' }], matches: [{ text: 'more' }] });
  expect(seen.enqueued).toEqual([{ url: `${site.url}stock` }]);
  expect(await post('/inspect', { url: `${site.url}absent` })).toMatchObject({ status: 404 });
  expect(await post('/inspect', { select: 'a' })).toMatchObject({ status: 400, detail: 'url is needed' });
});

test('changes come in pages, and one page has its diff on demand', async () => {
  const { json, site } = await crawledAtApi();
  const first = await json('/changes?limit=5');
  const rest = await json(`/changes?cursor=${first.next}`);
  expect(new Set([...first.changes, ...rest.changes].map(pathOf)).size).toBe(8);
  expect((await json(`/changes?url=${site.url}p3&diff=true`)).changes[0].diff).toContain('\n+# Pears\n');
});

test('a page that no link reaches any more has a diff too', async () => {
  const { id, run, site } = await crawledAtApi();
  site.routes['/'] = String(site.routes['/']).replace('href="/p3"', '');
  const { json } = await run({ since: id });
  expect((await json('/changes?change=removed')).changes).toMatchObject([
    { url: `${site.url}p3`, title: 'Ripe PEARS' },
  ]);
  expect((await json(`/changes?url=${site.url}p3&diff=true`)).changes[0].diff).toContain('\n-# Pears\n');
});

test('an export is downloaded, on a stack by way of a blob', async () => {
  const { get, backend } = await crawledAtApi();
  const chunks = await get('/export?format=chunks&url=p3$&chunkSize=100');
  expect(jsonLines(await chunks.text())).toMatchObject([{ headings: ['Pears'] }]);
  const archive = await get('/export?format=markdown');
  expect(archive.headers.get('content-disposition')).toMatch(/\.zip"$/);
  expect(await archive.text()).toMatch(/^PK.*\/p3\.md.*# Pears/s);
  expect((await get('/export?format=xlsx')).status).toBe(400);

  backend.links = { download: async (blob) => blob };
  const blob = String((await get('/export?format=csv&state=failed')).headers.get('location'));
  expect([blob.endsWith('.csv'), String(await backend.blobs.read(blob))]).toEqual([
    true,
    expect.stringContaining('/gone,failed'),
  ]);
});
