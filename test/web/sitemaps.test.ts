import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { readSitemap } from '../../src/page/sitemap.js';
import { crawled, scratch, startCli } from '../support/run.js';
import { plainText, serve, times } from '../support/site.js';

const urlset = (...urls: string[]) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;

test('indexes, gzip, plain text and untidy XML give pages at depth 1', async () => {
  const site = await serve({ '*': '' });
  const { url } = site;
  Object.assign(site.routes, {
    '/robots.txt': plainText(`Sitemap: ${url}index.xml\nsitemap:${url}list.txt`),
    '/index.xml': `\ufeff\n <?xml version="1.0"?><sitemapindex>${['a.xml.gz', 'b.xml', 'index.xml'].map((name) => `<sitemap><loc>${url}${name}</loc></sitemap>`).join('')}`,
    '/a.xml.gz': { body: gzipSync(urlset(`${url}a?x=1&amp;y=2`, 'http://elsewhere.example/')) },
    '/b.xml': `<s:urlset><s:url><s:loc>\n <![CDATA[${url}b]]> </s:loc><image:image><image:loc>${url}no.png</image:loc></image:image></s:url><url><loc>${url}c?x&y</loc>`,
    '/list.txt': plainText(`${url}d\r\n\r\n${url}e`),
  });
  const { depths, pages } = await crawled({ seeds: [url], sitemaps: true });
  expect(depths).toEqual({ '/': 0, '/a?x=1&y=2': 1, '/b': 1, '/c?x&y': 1, '/d': 1, '/e': 1 });
  expect(pages).toHaveLength(6);
});

test('a sitemap with more URLs than one commit takes is whole after a kill while it is taken in', async () => {
  const site = await serve({ '*': '' });
  // A ban gives each of them a record, and saves the requests.
  site.routes['/robots.txt'] = plainText('User-agent: *\nDisallow: /p');
  site.routes['/sitemap.xml'] = urlset(...times(12_000, (i) => `${site.url}p${i}`));
  const out = scratch();
  const { child, done } = startCli(['crawl', site.url, '--sitemaps', '--out', out]);
  await vi.waitUntil(() => site.count('/sitemap.xml'), { timeout: 30_000 });
  setTimeout(() => child.kill('SIGKILL'), 300);
  await done;
  const { stdout } = await startCli(['crawl', '--resume', '--out', out, '--json']).done;
  expect(JSON.parse(stdout).counts).toMatchObject({ fetched: 1, skipped: 12_000, pending: 0 });
});

test('a sitemap that never closes its entries loses none of them', async () => {
  const site = await serve({ '*': '' });
  site.routes['/sitemap.xml'] = `<urlset>${times(3000, (i) => `<url><loc>${site.url}${i}</loc>`).join('')}`;
  const { status } = await crawled({ seeds: [site.url], sitemaps: true, maxPages: 2 });
  expect(status.counts).toMatchObject({ fetched: 2, pending: 2999 });
});

test.each<[string, string | Buffer, string[]]>([
  ['RSS', '<rss><channel><link>/home</link><item><link>/a</link></item></channel></rss>', ['/a']],
  ['Atom', '<feed><link href="/self"/><entry><link rel="edit" href="/no"/><link href="/a"/></entry></feed>', ['/a']],
  ['UTF-16', Buffer.from(`\ufeff${urlset('/é')}`, 'utf16le'), ['/%C3%A9']],
  ['Latin-1', Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${urlset('/é')}`, 'latin1'), ['/%C3%A9']],
  ['a warning from PHP first', `<br /><b>Warning</b>: in a.php<br>${urlset('/a')}`, ['/a']],
  ['no entries and no scheme', '<URLSET><LOC>shop.test/a</LOC><loc>/b<lastmod>2020</lastmod></URLSET>', ['/a', '/b']],
  ['a spreadsheet', 'URL\tDate\r"http://shop.test/a"\t2020\rhttp://shop.test/b ', ['/a', '/b']],
  ['an error page', '<html><link href="/a"><a href="/b">\nhttp://shop.test/c', []],
])('a sitemap may be %s', async (_, body, paths) => {
  const { outlinks } = await readSitemap('http://shop.test/sitemap', Buffer.from(body), {});
  expect(outlinks?.links).toEqual(paths.map((path) => `http://shop.test${path}`));
});

test('a sitemap that is cut is retried, and one that unpacks past the limit is refused', async () => {
  const bodies = [gzipSync(urlset('/a')).subarray(0, 20), gzipSync(Buffer.alloc(53e6), { level: 1 })];
  const readings = await Promise.all(bodies.map((body) => readSitemap('http://shop.test/', body, {})));
  expect(readings.map(({ failure }) => failure)).toMatchObject([{ retry: true }, { reason: 'too-large' }]);
});
