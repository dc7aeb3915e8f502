import { expect, test, vi } from 'vitest';
import { Folder, FolderSource } from '../../src/local/folder.js';
import { changesOf } from '../../src/results/changes.js';
import { checkCrawl } from '../../src/results/check/check.js';
import { reportOf } from '../../src/results/report/report.js';
import { batchesOf } from '../../src/results/source.js';
import { crawled } from '../support/run.js';
import { linksTo, serve } from '../support/site.js';
import { crawlOf, SITE } from './support.js';

test.each([
  ['missing', undefined],
  ['garbled', Buffer.from('no gzip')],
])('a %s WARC file is named, and the report still lists the broken link', async (_, bytes) => {
  const source = crawlOf(
    {
      '/': { body: '<a href=/gone>Gone</a>', links: [`${SITE}/gone`] },
      '/gone': { state: 'failed', status: 404, reason: 'http-status' },
    },
    { counts: {}, reasons: {}, waits: [], barrenSeeds: [] },
  );
  if (bytes) source.blobs.set('/.warc', bytes);
  else source.blobs.delete('/.warc');
  const { findings } = await reportOf(source, {});
  expect(findings.damaged).toEqual(['/.warc']);
  expect(findings.faults.first).toMatchObject([{ url: `${SITE}/gone`, from: [{ page: `${SITE}/` }] }]);
  await expect(checkCrawl(source)).rejects.toMatchObject({ files: ['/.warc'] });
});

test('a walk asks the table only for the records that it wants', async () => {
  const site = await serve({ '/': linksTo('/a', '/b'), '*': 'Page' });
  const folder = Folder.open((await crawled({ seeds: [site.url] })).out);
  const [get, query] = [vi.spyOn(folder.table, 'get'), vi.spyOn(folder.table, 'query')];
  const urlRowsRead = () => get.mock.calls.flatMap(([keys]) => keys).filter(({ pk }) => pk.includes('#urls#')).length;
  const source = new FolderSource(folder);
  for await (const { url } of changesOf(source, { url: ['/b$'] })) expect(url).toBe(`${site.url}b`);
  expect(urlRowsRead()).toBe(1);
  for await (const _ of batchesOf(source));
  expect([urlRowsRead(), query.mock.calls]).toEqual([4, []]);
  await folder.close();
});
