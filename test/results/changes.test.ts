import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { describe, expect, test } from 'vitest';
import { changesOf, type PageChange } from '../../src/results/changes.js';
import { exportCrawl } from '../../src/results/export/export.js';
import { jsonLines, pathOf, scratch } from '../support/run.js';
import { times } from '../support/site.js';
import { crawlOf, exported, filesIn, SITE } from './support.js';

const RECRAWL = { since: 'earlier' };
const NIGHT = {
  '/': { body: '<p>Home', change: 'unchanged' },
  '/new': { body: '<p>New', change: 'added' },
  '/edited': {
    ...{ body: '<p>Pears<p>Nine coins', change: 'changed', title: 'Sale', data: [{ price: 9, name: 'p' }] },
    before: { body: '<p>Pears<p>Four coins', title: 'Pears', data: [{ price: 4, name: 'p', old: true }] },
  },
  '/deleted': {
    state: 'failed',
    status: 404,
    body: '<p>Not found',
    change: 'removed',
    before: { body: '<p>Was here' },
  },
  '/unlinked': { state: 'pending', role: 'unlinked', change: 'removed', before: { body: '<p>Lonely' } },
  '/moved': { state: 'failed', body: '<p>Moved', location: `${SITE}/new`, change: 'unknown' },
  '/down': { state: 'failed', status: 500, body: '<p>Kept', change: 'unknown' },
};

async function changesIn(...args: Parameters<typeof changesOf>) {
  const all: Record<string, PageChange> = {};
  for await (const page of changesOf(...args)) all[pathOf(page)] = page;
  return all;
}

test('changes have a diff of the Markdown, and the fields that differ', async () => {
  const all = await changesIn(crawlOf(NIGHT, RECRAWL), { diff: true });
  expect(Object.keys(all)).toEqual(['/new', '/edited', '/deleted', '/unlinked']);
  expect(applyPatch('Pears\n\nFour coins\n', String(all['/edited'].diff))).toBe('Pears\n\nNine coins\n');
  expect(all['/edited'].fields).toEqual([
    { path: 'title', before: 'Pears', after: 'Sale' },
    { path: 'data.0.price', before: 4, after: 9 },
    { path: 'data.0.old', before: true },
  ]);
  expect(all['/deleted'].diff).toBe(`--- ${SITE}/deleted\n+++ ${SITE}/deleted\n@@ -1,1 +0,0 @@\n-Was here\n`);
});

test('a page that is rewritten whole has a diff too', async () => {
  const lines = (word: string) => times(1100, (i) => `${word} ${i}`);
  const [before, after] = [lines('Old'), lines('New')].map((all) => `<p>${all.join('<p>')}`);
  const all = await changesIn(crawlOf({ '/': { body: after, change: 'changed', before: { body: before } } }, RECRAWL), {
    diff: true,
  });
  expect(applyPatch(`${lines('Old').join('\n\n')}\n`, String(all['/'].diff))).toBe(`${lines('New').join('\n\n')}\n`);
});

test('an export filters by change, keeps the earlier copy of an unknown page, and counts a first crawl as added', async () => {
  const paths = async (source, options) => jsonLines(await exported(source, options)).map(pathOf);
  const source = crawlOf(NIGHT, RECRAWL);
  expect(await paths(source, {})).not.toContain('/unlinked');
  expect(await paths(source, { change: ['added', 'removed'] })).toEqual(['/new', '/deleted', '/unlinked']);
  expect(await exported(source, { change: ['removed'] })).toMatch(/unlinked","state":"skipped".*"not-linked"/);
  expect(await paths(source, { format: 'chunks' })).toEqual(['/', '/new', '/edited', '/down']);
  expect(await paths(crawlOf({ '/': 'a', '/b': { state: 'failed' } }), { change: ['added'] })).toEqual(['/']);
});

describe('a sync', () => {
  const FIRST = { '/': '<p>Home', '/a': '<p>A', '/deep/b': '<p>B' };
  const sync = (to: string, pages, status = {}, options = {}) =>
    exportCrawl(crawlOf(pages, status), { to, sync: true, ...options });
  async function synced() {
    const to = scratch();
    await sync(to, FIRST);
    return { to, at: (name: string) => join(to, 'orchard.example', name) };
  }

  test('writes only what differs, and deletes what is gone with its empty folders', async () => {
    const { to, at } = await synced();
    const { ino } = statSync(at('index.md'));
    const pages = {
      '/': { body: '<p class=new>Home', startedAt: 2e12 },
      '/a': '<p>Edited',
      '/deep/b': NIGHT['/unlinked'],
    };
    expect(await sync(to, pages, RECRAWL)).toMatchObject({ written: 1, unchanged: 1, deleted: 1 });
    expect([statSync(at('index.md')).ino, filesIn(to), existsSync(at('deep'))]).toEqual([
      ino,
      ['a.md', 'index.md'],
      false,
    ]);
  });

  test('writes a file again if it was edited, or the options differ', async () => {
    const { to, at } = await synced();
    writeFileSync(at('a.md'), 'Scribbled over');
    expect(await sync(to, FIRST)).toMatchObject({ written: 1, unchanged: 2 });
    const linked = { '/': '<p><a href=/a>Home</a>' };
    await sync(to, linked);
    await sync(to, linked, {}, { links: false });
    expect(readFileSync(at('index.md'), 'utf8')).toMatch(/\nHome\n$/);
  });

  const withoutB = { '/': FIRST['/'], '/a': FIRST['/a'] };
  test.each([
    ['is unknown', { ...FIRST, '/deep/b': { state: 'failed', status: 403, change: 'unknown' } }, RECRAWL],
    [
      'is gone in a crawl that has not finished',
      { ...FIRST, '/deep/b': NIGHT['/deleted'] },
      { ...RECRAWL, state: 'stopped' },
    ],
    ['redirects in a first crawl', { ...FIRST, '/deep/b': { state: 'redirected', status: 302 } }, {}],
    ['is absent from a first crawl', withoutB, {}],
    ['is absent from a crawl that met a limit', withoutB, { ...RECRAWL, reason: 'max-pages' }],
    ['is absent from a crawl that met a depth limit', withoutB, { ...RECRAWL, leftOut: { 'too-deep': 1 } }],
    ['is absent, and another page failed', { ...withoutB, '/a': { state: 'failed', status: 500 } }, RECRAWL],
    ['is absent, as all pages are', {}, RECRAWL],
  ])('keeps the file of a page that %s', async (_, pages, status) => {
    const { to } = await synced();
    await sync(to, pages, status);
    expect(filesIn(to)).toEqual(['a.md', 'deep/b.md', 'index.md']);
  });

  test('deletes a page that went on a night without a sync, unless the crawls have started afresh', async () => {
    const [missed, afresh] = [await synced(), await synced()];
    await sync(afresh.to, withoutB);
    for (const { to } of [missed, afresh]) await sync(to, withoutB, RECRAWL);
    expect([filesIn(missed.to).length, filesIn(afresh.to).length]).toEqual([2, 3]);
  });

  test('deletes no file that it did not write, and none that only a filter leaves out', async () => {
    const to = scratch();
    await exportCrawl(crawlOf(FIRST), { to, format: 'markdown', url: ['/a$'] });
    await sync(to, FIRST);
    await sync(to, { ...FIRST, '/a': NIGHT['/deleted'] }, RECRAWL, { exclude: ['deep'] });
    expect(filesIn(to)).toEqual(['a.md', 'deep/b.md', 'index.md']);
  });

  test('that is cut short still knows its files, and the next clears up after it', async () => {
    const to = scratch();
    const home = join(to, '.ripplecrawl-sync');
    mkdirSync(join(to, 'orchard.example'), { recursive: true });
    writeFileSync(join(to, 'orchard.example/deep'), 'A file where a folder is needed');
    await expect(sync(to, FIRST)).rejects.toThrow();
    appendFileSync(join(home, 'files.jsonl'), '\n{"name":"orch');
    writeFileSync(join(home, '.draft.part'), 'Half');
    await sync(to, { '/': FIRST['/'], '/a': NIGHT['/deleted'] }, RECRAWL);
    expect([filesIn(to), existsSync(join(home, '.draft.part'))]).toEqual([['deep', 'index.md'], false]);
  });
});
