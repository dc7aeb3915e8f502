import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Folder } from '../../src/local/folder.js';
import { FOLDER_CRAWL } from '../../src/storage/folder-layout.js';
import { crawlKey } from '../../src/storage/keys.js';
import type { CrawlRow } from '../../src/storage/rows.js';
import { update } from '../../src/storage/table.js';
import { cli, crawled, jsonLines, resultsIn, scratch, scratchFile, startCli } from '../support/run.js';
import { linksTo, serve } from '../support/site.js';

test('the folder is named after the first seed, and the summary says what to type next', async () => {
  const site = await serve({ '/': linksTo('/a'), '/a': linksTo() });
  const cwd = dirname(scratch());
  const name = new URL(site.url).host.replace(':', '-');
  const { code, stdout, stderr } = await startCli(['crawl', site.url], { cwd }).done;
  expect([code, stdout]).toEqual([0, '']);
  expect(stderr).toContain('Finished: 2 pages');
  expect(stderr).toContain(`ripplecrawl export ${name}`);
  await startCli(['crawl', site.url], { cwd }).done;
  expect(readdirSync(cwd).sort()).toEqual([name, `${name}-2`]);
});

test('a crawl of one page says why, and a crawl of none names its seed and exits with 1', async () => {
  const site = await serve({ '/': linksTo('http://elsewhere.example/') });
  expect((await cli('crawl', site.url, '--out', scratch())).stderr).toMatch(/Only one page[\s\S]*--scope/);
  const none = await cli('crawl', `${site.url}gone`, '--out', scratch());
  expect(none.code).toBe(1);
  expect(none.stderr).toContain(`No page from ${site.url}gone: http-status: HTTP 404`);
});

test('status has levels, hosts and labels, and no secret', async () => {
  const site = await serve({ '/': linksTo('/a', '/gone'), '/a': linksTo() });
  const out = scratch();
  const crawl = await cli(
    'crawl',
    site.url,
    '--out',
    out,
    '--json',
    '--label',
    'team=docs',
    '--header',
    'X-Key: hunter2',
  );
  const [json, text] = await Promise.all([cli('status', out, '--json'), cli('status', out)]);
  expect(JSON.parse(json.stdout)).toMatchObject({
    state: 'finished',
    labels: { team: 'docs' },
    counts: { fetched: 2, failed: 1 },
    reasons: { 'http-status': 1 },
    levels: [{ pages: 1 }, { pages: 1 }],
    hosts: [{ host: new URL(site.url).host, requests: 3 }],
  });
  expect(text.stdout).toContain('team=docs');
  expect(crawl.stdout + json.stdout + text.stdout).not.toContain('hunter2');
});

test("--overwrite removes only the crawl's own files, and only once the new seeds are good", async () => {
  const site = await serve({ '*': linksTo() });
  const { out } = await crawled({ seeds: [`${site.url}old`] });
  writeFileSync(join(out, 'notes.txt'), 'mine');
  const seeds = scratchFile('seeds.txt', `${site.url}new\nftp://127.0.0.1/\n`);
  expect((await cli('crawl', site.url, '--out', out)).stderr).toMatch(/--resume.*--overwrite/);
  expect((await cli('crawl', '--seeds', seeds, '--out', out, '--overwrite')).code).toBe(2);
  expect((await resultsIn(out)).paths).toEqual(['/old']);
  expect((await cli('crawl', `${site.url}new`, '--out', out, '--overwrite')).code).toBe(0);
  expect((await resultsIn(out)).paths).toEqual(['/new']);
  expect(readFileSync(join(out, 'notes.txt'), 'utf8')).toBe('mine');
});

test.each([
  [['--max-page', '3'], /--max-pages/],
  [['--max-pages', '0'], /--max-pages must be a whole number of 1 or more/],
  [['--scope', 'site'], /--scope must be host, domain, prefix or any/],
  [['--exclude', 'a(?=b)'], /--exclude.*look-around/],
  [['--header', 'nonsense'], /--header takes the form/],
  [['--since', 'no-such-folder'], /no-such-folder holds no crawl/],
  [['--resume', '--overwrite'], /one of/],
  [['--seeds', 'no-such-file'], /no-such-file/],
])('%j is refused with its cause, and leaves no folder', async (args, message) => {
  const out = scratch();
  const { code, stderr } = await cli('crawl', 'http://127.0.0.1:9/', '--out', out, ...args);
  expect(code).toBe(2);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(out)).toBe(false);
});

test('a folder with no crawl, a damaged one or one of a newer format is refused', async () => {
  const empty = scratch();
  mkdirSync(empty);
  expect(await cli('status', empty)).toMatchObject({ code: 2, stderr: expect.stringMatching(/holds no crawl/) });
  expect(readdirSync(empty)).toEqual([]);

  const damaged = dirname(scratchFile('ripplecrawl.mdb', 'This is not a table. '.repeat(1000)));
  expect(await cli('status', damaged)).toMatchObject({ code: 2, stderr: expect.stringMatching(/damaged/) });

  const site = await serve({ '/': linksTo() });
  const { out } = await crawled({ seeds: [site.url] });
  const folder = Folder.open(out);
  await update<CrawlRow>(folder.table, crawlKey(FOLDER_CRAWL), (crawl) => crawl && { ...crawl, format: 99 });
  await folder.close();
  for (const command of [
    ['export', out],
    ['crawl', '--out', out, '--resume'],
  ]) {
    expect(await cli(...command)).toMatchObject({ code: 2, stderr: expect.stringMatching(/format 99.*Upgrade/) });
  }
});

test('status shows an unfinished refresh, and check gives it no all-clear, while export reads the earlier crawl', async () => {
  const site = await serve({ '/': linksTo('/a'), '/a': 'A' });
  const { out } = await crawled({ seeds: [site.url] });
  await crawled({ out, refresh: true });
  site.routes['/a'] = () => undefined;
  const check = await cli('check', '--out', out, '--refresh', '--max-duration', '1s');
  expect(check).toMatchObject({ code: 3, stderr: expect.stringContaining('not the whole site') });
  const exportFlags = ['--state', 'fetched', '--with', 'markdown', '--content', '.misspelt'];
  const [status, exported] = await Promise.all([cli('status', out), cli('export', out, ...exportFlags)]);
  expect(status.stdout).toMatch(/time limit.*reads as the earlier crawl/s);
  expect(jsonLines(exported.stdout)).toHaveLength(2);
  expect(exported.stderr).toContain('--content matched on no page');
});

test('--version is that of the package', async () => {
  expect((await cli('--version')).stdout.trim()).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});
