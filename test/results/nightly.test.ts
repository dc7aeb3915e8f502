import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, openCrawl } from '../../src/index.js';
import { cli, crawled, jsonLines, pathOf, scratch } from '../support/run.js';
import { linksTo, serve } from '../support/site.js';
import { filesIn } from './support.js';

test('after a refresh, the command line shows the changes and a sync follows them', async () => {
  const site = await serve({
    '/': linksTo('/edited', '/down', '/deleted', '/unlinked'),
    '*': ({ path }) => `<p>${path} costs four coins\u001b`,
  });
  const [out, notes] = [scratch(), scratch()];
  const refresh = () => crawl({ seeds: [site.url], maxAttempts: 1, out, refresh: true });
  await refresh();
  const first = await openCrawl(out);
  await first.export({ to: notes, sync: true });
  await first.close();
  Object.assign(site.routes, {
    '/': linksTo('/edited', '/down', '/deleted'),
    '/edited': '<p>Nine coins',
    '/down': { status: 500, body: 'Sorry' },
    '/deleted': { status: 404 },
  });
  await refresh();
  const { stderr } = await cli('export', out, '--to', notes, '--sync');
  expect(stderr).toMatch(/Wrote 2 pages .* deleted 2 and left 1 unchanged/);
  expect(filesIn(notes).map((name) => basename(name))).toEqual(['down.md', 'edited.md', 'index.md']);

  const [listed, diff] = await Promise.all([cli('changes', out, '--json'), cli('changes', out, '--diff')]);
  expect(jsonLines(listed.stdout)).toContainEqual({ url: `${site.url}unlinked`, change: 'removed' });
  expect(diff.stdout).toMatch(/^changed .*\/edited\n(.*\n)+-\/edited costs four coins.?\n\+Nine coins$/m);
  expect(diff.stdout).not.toContain('\u001b');
});

test('a sync of bodies keeps one file for a page whose type has changed, and its Markdown', async () => {
  const site = await serve({ '/': linksTo('/prices'), '/prices': '<p>Four coins' });
  const [out, to] = [scratch(), scratch()];
  async function refreshAndSync(...formats: ('files' | 'markdown')[]) {
    await crawl({ seeds: [site.url], out, refresh: true });
    const stored = await openCrawl(out);
    for (const format of formats) await stored.export({ format, to, sync: true });
    await stored.close();
    return filesIn(to).flatMap((name) => /prices.*(\.\w+)$/.exec(name)?.[1] ?? []);
  }
  expect(await refreshAndSync('files', 'markdown')).toEqual(['.md', '.html']);
  site.routes['/prices'] = { headers: { 'content-type': 'text/csv' }, body: 'coins\n9' };
  expect(await refreshAndSync('files')).toEqual(['.md', '.csv']);
});

test("a page's fault exits with 0, and a damaged file with 1 after the rest is written", async () => {
  const site = await serve({
    '/': linksTo('/broken.pdf'),
    '/broken.pdf': { headers: { 'content-type': 'application/pdf' }, body: '%PDF-1.4' },
  });
  const { out } = await crawled({ seeds: [site.url] });
  const to = scratch('pages.jsonl');
  const exported = async () => ({
    ...(await cli('export', out, '--with', 'text', '--to', to)),
    paths: jsonLines(readFileSync(to, 'utf8')).map(pathOf),
  });
  const paths = ['/', '/broken.pdf'];
  expect(await exported()).toMatchObject({ code: 0, paths, stderr: expect.stringContaining('/broken.pdf') });

  const warc = String(readdirSync(out, { recursive: true, encoding: 'utf8' }).find((name) => name.includes('.warc')));
  truncateSync(join(out, warc), 10);
  expect(await exported()).toMatchObject({ code: 1, paths, stderr: expect.stringContaining(basename(warc)) });
});
