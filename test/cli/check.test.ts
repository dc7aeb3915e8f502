import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { withTarget } from '../../src/cli/target.js';
import type { CrawlerDefinition } from '../../src/index.js';
import { newFaults, readBaseline } from '../../src/results/check/baseline.js';
import { checkCrawl } from '../../src/results/check/check.js';
import type { CheckOptions, Fault } from '../../src/results/check/faults.js';
import { CHECK_WRITERS } from '../../src/results/check/formats.js';
import { cli, crawled, jsonLines, pathOf, scratch, scratchFile, startCli } from '../support/run.js';
import { linksTo, plainText, type Routes, redirectTo, serve, times } from '../support/site.js';

const css = (body: string) => ({ headers: { 'content-type': 'text/css' }, body });

async function checked(routes: Routes, definition: CrawlerDefinition = {}, options: CheckOptions = {}) {
  const site = await serve(routes);
  const { out, status } = await crawled({ seeds: [site.url], maxAttempts: 1, checkAssets: true, ...definition });
  const result = await withTarget(out, {}, ({ source }) => checkCrawl(source, options));
  const short = (value: unknown) => JSON.parse(JSON.stringify(value).replaceAll(site.origin, ''));
  const faults: Fault[] = short(result.faults);
  const causes = result.gaps.map(({ cause }) => cause);
  return {
    ...result,
    site,
    status,
    short,
    causes,
    urls: faults.map(({ url }) => url),
    at: (url: string) => faults.find((fault) => fault.url === url),
  };
}

test('a broken page has every link that leads to it, also through redirects', async () => {
  const { urls, at, short, redirects } = await checked({
    '/': '<a href="gone">Our <b>prices</b></a><a href=/gone#x><img alt=x> Again</a><a href=/team>Team</a><iframe src=/a></iframe>',
    '/a': '<base href=/deep/><a href=../gone>Costs</a><a href=/round>Round</a><a href=/moved>Fine</a>',
    '/team': redirectTo('/staff', 301),
    '/staff': redirectTo('/gone', 307),
    '/round': redirectTo('/round'),
    '/moved': redirectTo('/', 308),
  });
  expect(urls).toEqual(['/gone', '/round']);
  expect(at('/gone')).toMatchObject({ kind: 'page', status: 404, reason: 'http-status', pageCount: 2 });
  const via = [
    { url: '/team', status: 301 },
    { url: '/staff', status: 307 },
  ];
  expect(at('/gone')?.from).toEqual([
    { page: '/', href: '/gone', written: 'gone', text: 'Our prices' },
    { page: '/', href: '/gone#x', written: '/gone#x', text: 'Again' },
    { page: '/', href: '/team', written: '/team', text: 'Team', via },
    { page: '/a', href: '/gone', written: '../gone', text: 'Costs' },
  ]);
  expect(short(redirects)).toHaveLength(3);
  expect(short(redirects)).toEqual(
    expect.arrayContaining([
      { hops: [...via, { url: '/gone', status: 404 }], end: 'broken' },
      {
        hops: [
          { url: '/moved', status: 308 },
          { url: '/', status: 200 },
        ],
        end: 'ok',
      },
      { hops: times(2, () => ({ url: '/round', status: 302 })), end: 'loop' },
    ]),
  );
});

test('anchors are found as a browser finds them', async () => {
  const good = [
    '#',
    '#TOP',
    '#/route',
    '/a#id',
    '/a#name',
    '/a#café',
    '/a#caf%C3%A9',
    '/a#a b',
    '/a#id:~:text=x',
    '/old#id',
  ];
  const untold = ['/notes.txt#x', '/app#x', '/stub#x', '/merged#x', 'http://elsewhere.example/#x'];
  const { urls, at } = await checked({
    '/': linksTo(...good, ...untold, '#own', '/a#ID', '/a#field', '/a#comment', '/old#lost', '/a#lost', '/short'),
    '/short': '<script src=/x.txt></script><a href=#gone>x</a>',
    '/x.txt': plainText(''),
    '/a': '<p id=id><a name=name></a><i id=café><i id="a b"><input name=field><!-- <p id=comment> -->',
    '/old': redirectTo('/a'),
    '/merged': redirectTo('/a#id'),
    '/notes.txt': plainText('x'),
    '/app': '<div id=root></div><script>fill(root)</script>',
    '/stub': '<meta http-equiv=refresh content="0; url=/a">',
  });
  expect(urls).toEqual(['/#own', '/a#ID', '/a#comment', '/a#field', '/a#lost', '/short#gone']);
  expect(at('/a#lost')?.from.map(({ href }) => href)).toEqual(['/old#lost', '/a#lost']);
});

test('assets are followed through style sheets and redirects', async () => {
  const {
    urls,
    at,
    checked: amounts,
  } = await checked({
    '/': '<link rel=stylesheet href=/site.css><img src=/old.png alt=Logo><img src=/fine.png>',
    '/site.css': css('@import "css/more.css";'),
    '/css/more.css': css('@import "/site.css"; p { background: url(tile.png) }'),
    '/old.png': redirectTo('/new.png'),
    '/fine.png': plainText('x'),
  });
  expect(urls).toEqual(['/css/tile.png', '/new.png']);
  expect(at('/css/tile.png')).toMatchObject({ kind: 'asset', from: [{ page: '/css/more.css', written: 'tile.png' }] });
  expect(at('/new.png')?.from).toMatchObject([{ page: '/', href: '/old.png', text: 'Logo' }]);
  expect(amounts).toMatchObject({ page: 1, asset: 5 });
});

test('an outside link is broken only if a visitor would find it so', async () => {
  const shy = await serve({ '/robots.txt': { status: 503 }, '/': 'fine' });
  const other = await serve({ '/busy': { status: 429 } });
  const { faults, notes, causes } = await checked(
    { '/': linksTo(shy.url, `${other.url}busy`, `${other.url}gone`) },
    { checkExternal: true, allowPrivate: true },
  );
  expect(faults).toMatchObject([{ url: `${other.url}gone`, kind: 'external' }]);
  expect([causes, notes.map(({ cause }) => cause)]).toEqual([[], ['unverified']]);
});

test.each<[string, Routes, CrawlerDefinition, string[]]>([
  ['a page limit', {}, { maxPages: 1 }, ['max-pages']],
  ['a depth limit', {}, { maxDepth: 0 }, ['too-deep']],
  ['a depth limit that hides nothing', {}, { maxDepth: 1 }, []],
  ['a forbidden seed', { '/robots.txt': plainText('User-agent: *\nDisallow: /') }, {}, ['seeds']],
  ['a forbidden corner', { '/robots.txt': plainText('User-agent: *\nDisallow: /a') }, {}, []],
  ['a seed that says nofollow', { '/': `<meta name=robots content=none>${linksTo('/a')}` }, {}, ['nofollow']],
  ['assets that were not requested', { '/a': '<img src=/x>' }, { checkAssets: false }, ['assets']],
  ['a page that turns the crawler away', { '/a': { status: 999 } }, {}, ['failed']],
])('the gaps of a crawl with %s', async (_, routes, definition, expected) => {
  const { causes } = await checked({ '/': linksTo('/a'), '/a': linksTo('/'), ...routes }, definition);
  expect(causes).toEqual(expected);
});

test('limits shorten the lists, and not the counts', async () => {
  const routes = { '/': linksTo('/a', '/b', '/x', '/y'), '/a': linksTo('/x', '/y'), '/b': linksTo('/x', '/y', '#z') };
  const { faults, faultCount } = await checked(routes, {}, { maxFaults: 1, maxReferrers: 2, anchors: false });
  expect([faultCount, faults.length, faults[0].pageCount, faults[0].from.length]).toEqual([2, 1, 3, 2]);
});

test("a site's text stays text in CSV and JUnit", async () => {
  const result = await checked({ '/': '<a href="/a?x&y">=1+1 &lt;/failure>&#1;</a>' });
  const written = async (format: 'csv' | 'junit') => {
    let text = '';
    for await (const chunk of CHECK_WRITERS[format](result)) text += chunk;
    return text;
  };
  expect(await written('csv')).toContain(",'=1+1 </failure>");
  const xml = await written('junit');
  expect(xml).toContain('tests="4" failures="1"');
  expect(xml).toContain('/a?x&amp;y &quot;=1+1 &lt;/failure&gt;\ufffd&quot;</failure>');
});

test('a baseline reads alike however it was saved, and holds at another address', async () => {
  const { faults, status } = await checked({ '/': linksTo('/old', '/new', '/theirs') });
  const known = [{ url: 'https://preview.example/old' }, { url: 'https://other.example/theirs', kind: 'external' }];
  const lines = known.map((fault) => JSON.stringify(fault)).join('\r\n\r\n');
  for (const saved of [lines, Buffer.from(`\ufeff${lines}`, 'utf16le'), JSON.stringify(known, null, 2)]) {
    const baseline = await readBaseline(scratchFile('known.jsonl', saved));
    expect(newFaults(faults, baseline, status).map(pathOf)).toEqual(['/new', '/theirs']);
  }
  await expect(readBaseline(scratchFile('known.jsonl', `${lines}\n{"url"`))).rejects.toThrow(/line 4: it is not JSON/);
});

test('check exits with 3 on a new fault and with 0 on a known one, and leaves no folder', async () => {
  const site = await serve({ '/': linksTo('#nowhere') });
  const cwd = dirname(scratch());
  const first = await startCli(['check', site.url, '--json'], { cwd, env: { ...process.env, TMPDIR: cwd } }).done;
  expect([first.code, readdirSync(cwd)]).toEqual([3, []]);
  expect(jsonLines(first.stdout)).toMatchObject([{ url: `${site.url}#nowhere`, kind: 'anchor' }]);
  const to = scratch('faults.xml');
  const second = await cli('check', site.url, '--baseline', scratchFile('known.jsonl', first.stdout), '--to', to);
  expect(second).toMatchObject({ code: 0, stderr: expect.stringContaining('0 new faults, 1 in the baseline') });
  expect(readFileSync(to, 'utf8')).toContain('failures="0"');
});
