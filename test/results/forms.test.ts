import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exportCrawl } from '../../src/results/export/export.js';
import { bodyFileNameOf } from '../../src/results/export/file-name.js';
import { type ExportProgress, exportPart } from '../../src/results/export/parts.js';
import { StoredCrawl } from '../../src/results/stored-crawl.js';
import { jsonLines, scratch } from '../support/run.js';
import { times } from '../support/site.js';
import { crawlOf, exported, filesIn, pdfOf, SITE } from './support.js';

async function query(sql: string) {
  const database = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false', threads: '1' });
  const rows = (await (await database.connect()).runAndReadAll(sql)).getRowObjectsJS();
  database.closeSync();
  return rows;
}

const SHOP = {
  '/': { body: '<h1>Äpfel 🍎</h1>', title: 'Äpfel', links: [`${SITE}/a`, `${SITE}/b`], noindex: false },
  '/a': { body: '<p>A', data: [{ name: 'a', stock: 3, price: { net: 4, 'a.b': 1 }, tags: ['x'], code: 7 }] },
  '/b': { state: 'failed', status: 500 },
  '/c': { body: '<p>C', data: [{ name: 'c', stock: 5, price: { net: 4.5 }, sale: true, code: 'B7' }] },
};

describe('Parquet', () => {
  test('DuckDB reads the records, with their types', async () => {
    const to = scratch('pages.parquet');
    await exportCrawl(crawlOf(SHOP), { to, with: ['markdown', 'links'] });
    const rows = await query(`SELECT * FROM '${to}'`);
    expect(rows).toHaveLength(4);
    expect(rows[0]).toMatchObject({
      ...{ url: `${SITE}/`, host: 'orchard.example', depth: 0n, noindex: false, fetchedAt: new Date(1e12) },
      ...{ markdown: '# Äpfel 🍎', links: SHOP['/'].links, reason: null },
    });
    expect(rows[2]).toMatchObject({ status: 500n, markdown: null, links: null });
    expect(JSON.parse(String(rows[1].data))).toEqual(SHOP['/a'].data);
  });

  test('a column of emitted data has a type that holds all its values', async () => {
    const to = scratch('items.parquet');
    await exportCrawl(crawlOf(SHOP), { to, data: true, flatten: true });
    expect(await query(`SELECT stock, "price.net", tags, sale, code FROM '${to}'`)).toEqual([
      { stock: 3n, 'price.net': 4, tags: ['x'], sale: null, code: '7' },
      { stock: 5n, 'price.net': 4.5, tags: null, sale: true, code: 'B7' },
    ]);
  });

  test('a large export has several row groups, and an empty one can be read', async () => {
    const [large, empty] = [scratch('large.parquet'), scratch('empty.parquet')];
    const source = crawlOf(Object.fromEntries(times(13, (i) => [`/${i}`, { data: [String(i % 10).repeat(3e6)] }])));
    await exportCrawl(source, { to: large, data: true });
    await exportCrawl(crawlOf({}), { to: empty });
    const groups = `SELECT count(DISTINCT row_group_id) FROM parquet_metadata('${large}')`;
    expect(
      await query(
        `SELECT sum(length(value))::INT AS size, (${groups}) AS groups, (SELECT count(url) FROM '${empty}') AS none FROM '${large}'`,
      ),
    ).toEqual([{ size: 39e6, groups: 2n, none: 0n }]);
  });
});

test('CSV has dotted columns on request', async () => {
  const csv = await exported(crawlOf(SHOP), { format: 'csv', data: true, flatten: true });
  expect(parse(csv, { bom: true, columns: true })[0]).toMatchObject({
    'price.net': '4',
    'price.a\\.b': '1',
    tags: '["x"]',
  });
});

test.each([
  ['pages.xlsx', {}, /ending \.xlsx/],
  ['pages.xlsx', { format: 'csv' }, /ending \.xlsx/],
  ['pages.json', {}, /name the format/],
  ['pages.csv.gz', { format: 'jsonl' }, /cannot hold the format jsonl/],
  ['pages.csv', { gzip: true }, /end in \.gz/],
  ['files.gz', { format: 'files' }, /not compressed/],
  ['pages.jsonl', { sync: true }, /needs a folder/],
  ['pages.jsonl', { content: 'main' }, /shape Markdown/],
  ['notes', { format: 'markdown', remove: 'p[' }, /not a CSS selector/],
  ['pages.csv', { with: ['txet'] }, /Did you mean text/],
  ['pages.csv', { state: 'failed' }, /"state" must be a list/],
])('%s with %j is refused', async (name, options, message) => {
  const to = scratch(name);
  await expect(exportCrawl(crawlOf(SHOP), { to, ...options } as never)).rejects.toThrow(message);
  expect(existsSync(to)).toBe(false);
});

test('llms.txt lists pages by folder, and llms-full.txt has their text', async () => {
  const source = crawlOf({
    '/docs/b': { body: '<p>B', title: 'B [beta]', description: 'All about\nB' },
    '/': { body: '<h1>Orchard</h1><p>Welcome', title: 'Orchard', description: 'Fruit' },
    '/docs/a(1)': { body: '<p>A', title: 'A', description: 'Fruit' },
    '/gone': { body: '<p>No', state: 'failed' },
    '/logo': { body: 'x', type: 'image/png' },
  });
  const [index, full] = [scratch('llms.txt'), scratch('llms-full.txt')];
  for (const to of [index, full]) await exportCrawl(source, { to, format: 'llms' });
  expect(readFileSync(index, 'utf8')).toBe(
    `# Orchard\n\n> Fruit\n\n## Pages\n\n- [Orchard](${SITE}/)\n\n## docs\n\n- [A](${SITE}/docs/a%281%29)\n- [B \\[beta\\]](${SITE}/docs/b): All about B\n`,
  );
  expect(readFileSync(full, 'utf8')).toContain(`# Orchard\n\nSource: ${SITE}/\n\nWelcome\n\n# A\n`);
});

describe('files', () => {
  test('each body is a file, byte for byte', async () => {
    const to = scratch();
    const png = { body: Buffer.from([0x89, 0, 255]), type: 'image/png' };
    await exportCrawl(crawlOf({ '/': 'home', '/a.png': png, '/a.png/b.png': png, '/pic': png }), {
      to,
      format: 'files',
    });
    expect(filesIn(to)).toEqual(['a.png', 'a.png~/b.png', 'index.html', expect.stringMatching(/^pic~\w{16}\.png$/)]);
    expect(readFileSync(join(to, 'orchard.example/a.png'))).toEqual(png.body);
  });

  test('a name fits into a key of S3', () => {
    const url = new URL(`${SITE}${`/${'果'.repeat(60)}`.repeat(12)}`).href;
    expect(Buffer.byteLength(bodyFileNameOf({ url }))).toBeLessThan(900);
  });

  test('no two pages share a name, and no file has the name of a folder', () => {
    const piece = fc.constantFrom('a', 'A', '/', '.pdf', '.html', 'index', '?', '~', '#/');
    const path = fc.array(piece, { maxLength: 4 }).map((pieces) => `${SITE}/${pieces.join('')}`);
    const pages = fc.dictionary(path, fc.constantFrom('text/html', 'application/pdf', 'x/y'), { minKeys: 60 });
    fc.assert(
      fc.property(pages, (types) => {
        const names = Object.entries(types).map(([url, type]) => bodyFileNameOf({ url }, type).toLowerCase());
        expect(new Set(names).size).toBe(names.length);
        expect(names.filter((name) => names.some((other) => other.startsWith(`${name}/`)))).toEqual([]);
      }),
      { seed: 15, numRuns: 60 },
    );
  });
});

describe('faults', () => {
  const guide = pdfOf(
    [
      ['Pruning', 20, 0],
      ['Cut in late win-', 10, 30],
      ['ter, on a *dry* day.', 10, 12],
      ['Burn what you cut.', 10, 24],
    ],
    [
      ['Tools', 14, 0],
      ['Keep them sharp.', 10, 20],
    ],
  );
  const pdfs = crawlOf({
    '/guide': { body: guide, type: 'application/octet-stream' },
    '/cut.pdf': { body: guide.subarray(0, 60), type: 'application/pdf' },
    '/scan.pdf': { body: pdfOf([]), type: 'application/pdf' },
    '/last': '<p>Last',
  });
  const markdown =
    '# Pruning\n\nCut in late winter, on a \\*dry\\* day.\n\nBurn what you cut.\n\n## Tools\n\nKeep them sharp.';

  test('a PDF has paragraphs and headings, and one that cannot be read is named and keeps its record', async () => {
    const faults: string[] = [];
    const rows = jsonLines(await exported(pdfs, { with: ['markdown'], onFault: (url) => faults.push(url) }));
    expect(rows.map((row) => row.markdown)).toEqual([markdown, undefined, undefined, 'Last']);
    expect(faults).toEqual([`${SITE}/cut.pdf`, `${SITE}/scan.pdf`]);
    const chunks = jsonLines(await exported(pdfs, { format: 'chunks' }));
    expect(chunks[1]).toMatchObject({ headings: ['Pruning', 'Tools'], anchor: 'page=2' });
  });

  test("a PDF's Markdown leaves out running headers and page numbers", async () => {
    const page = (i: number) => ['Almanac', `${i * 7} crates`, `Page ${i + 1} of 3`].map((text) => [text, 10, 30]);
    const source = crawlOf({ '/': { body: pdfOf(...(times(3, page) as never[])), type: 'application/pdf' } });
    const [{ markdown, text }] = jsonLines(await exported(source, { with: ['markdown', 'text'] }));
    expect([markdown, text.split('\n').length]).toEqual(['0 crates\n\n7 crates\n\n14 crates', 9]);
  });

  test('the library has the text of a PDF too', async () => {
    const stored = new StoredCrawl(pdfs, async () => {});
    const [whole, cut] = [await stored.page(`${SITE}/guide`), await stored.page(`${SITE}/cut.pdf`)];
    expect([whole?.markdown, whole?.text.split('\n')[0], cut?.text]).toEqual([markdown, 'Pruning', '']);
  });

  test.each(['pages.jsonl', 'all.warc', 'all.md'])(
    'damaged WARC files are named, and %s has the rest',
    async (name) => {
      const source = crawlOf({ '/cut': '<p>Cut', '/lost': '<p>Lost', '/whole': '<p>Whole' });
      source.blobs.set('/cut.warc', source.blobs.get('/cut.warc')?.subarray(0, -20) as Buffer);
      source.blobs.delete('/lost.warc');
      const to = scratch(name);
      await expect(exportCrawl(source, { to, with: name.endsWith('jsonl') ? ['text'] : [] })).rejects.toMatchObject({
        files: ['/cut.warc', '/lost.warc'],
      });
      expect(readFileSync(to, 'utf8').match(/Cut|Lost|Whole/g)).toEqual(['Whole']);
    },
  );
});

describe('in parts', () => {
  const source = crawlOf({ ...SHOP, ...Object.fromEntries(times(7, (i) => [`/p${i}`, `<p>Page ${i}`])) });

  /** Each call is made twice, as after a crash. */
  async function inParts(request: object, options: object) {
    const objects = new Map<string, Buffer>();
    const sink = { write: async (name: string, bytes: Buffer) => void objects.set(name, bytes) };
    let progress: ExportProgress | undefined;
    while (!progress?.done) {
      await exportPart(source, request, sink, { progress, isTimeUp: () => true });
      progress = JSON.parse(JSON.stringify(await exportPart(source, request, sink, { progress, ...options })));
    }
    return { objects, progress };
  }

  test.each([{ with: ['text'] }, { format: 'chunks' }, { url: ['p6'] }, { format: 'llms-full' }])(
    'the parts of %j add up to the whole, wherever they end',
    async (request) => {
      for (const options of [{}, { partBytes: 1500 }, { isTimeUp: () => true }]) {
        const { objects, progress } = await inParts(request, options);
        expect([[...objects.values()].join(''), objects.size]).toEqual([
          await exported(source, request),
          progress.parts,
        ]);
      }
    },
  );

  test('all parts of emitted data have the same columns', async () => {
    const { objects } = await inParts({ format: 'csv', data: true }, { partBytes: 1 });
    const heads = [...objects].map(([name, bytes]) => [name, String(bytes).split('\r')[0]]);
    expect(heads).toEqual(times(2, (i) => [`part-0000${i}.csv`, '\ufeffpageUrl,name,stock,price,tags,code,sale']));
  });

  test('Markdown is an object for each page', async () => {
    const { objects, progress } = await inParts({ format: 'markdown' }, { partBytes: 1500 });
    expect([objects.size, progress.written]).toEqual([10, 10]);
    expect(String(objects.get('orchard.example/p6.md'))).toMatch(/Page 6\n$/);
  });
});
