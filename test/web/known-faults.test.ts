import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Scopes } from '../../src/policy/scope.js';
import { crawled } from '../support/run.js';
import type { Routes } from '../support/site.js';
import { linksTo, plainText, redirectTo, serve } from '../support/site.js';

// Kinds of fault that the users of Scrapy, Crawlee and Colly have reported to those projects.

const notGzip = { 'content-encoding': 'gzip' };

test.each<[string, Routes, string[]]>([
  ['line breaks and spaces around a link', { '/': linksTo('\n  /a\t\n') }, ['/a']],
  ['a link with a broken IPv6 host among good ones', { '/': linksTo('http://[oops/', 'http://:80', '/a') }, ['/a']],
  [
    'a meta refresh with its attributes the other way round',
    { '/': '<meta content="0;url=/a" http-equiv="refresh">' },
    ['/a'],
  ],
  [
    'a quoted meta refresh in noscript',
    { '/': `<noscript><META http-equiv="refresh" content="0;URL='/a'"></noscript>` },
    ['/a'],
  ],
  [
    'a redirect that claims to be gzipped',
    { '/': linksTo('/r'), '/r': { ...redirectTo('/a', 301, notGzip), body: 'Moved' } },
    ['/a'],
  ],
  [
    'a refusal of robots.txt that claims to be gzipped',
    { '/robots.txt': { status: 403, headers: notGzip, body: 'No' } },
    [],
  ],
  [
    'a robots.txt with a byte order mark',
    { '/robots.txt': plainText('\ufeffUser-agent: *\nDisallow: /b'), '/': linksTo('/a', '/b') },
    ['/a'],
  ],
  [
    'a Location in raw UTF-8',
    { '/': linksTo('/r'), '/r': redirectTo(Buffer.from('/ação').toString('latin1')) },
    ['/a%C3%A7%C3%A3o'],
  ],
  [
    'a page that sets a cookie and redirects to itself',
    {
      '/': linksTo('/a'),
      '/a': ({ headers }) => (headers.cookie ? '' : redirectTo('/a', 302, { 'set-cookie': 's=1' })),
    },
    ['/a'],
  ],
  [
    'a redirect whose target needs a retry',
    { '/': linksTo('/r'), '/r': redirectTo('/a'), '/a': ({ nth }) => (nth === 1 ? { status: 500 } : '') },
    ['/a'],
  ],
])('%s', async (_, routes, paths) => {
  const site = await serve({ '*': '', ...routes });
  expect((await crawled({ seeds: [site.url] })).paths).toEqual(['/', ...paths]);
});

test('a link on the site that redirects off it takes the crawl nowhere', async () => {
  const other = await serve({ '*': '' });
  const site = await serve({ '/': linksTo('/out'), '/out': redirectTo(other.url) });
  const { status } = await crawled({ seeds: [site.url], allowPrivate: true });
  expect([other.hits, status.leftOut]).toEqual([[], { 'out-of-scope': 1 }]);
});

test('a seed that redirects to its www twin keeps its links', () => {
  const scope = new Scopes('host').of({ seed: 'http://shop.example/', scopeUrl: 'https://www.shop.example/en/' });
  expect(['https://www.shop.example/de/', 'https://shop.example/'].map(scope.contains)).toEqual([true, true]);
});

test('a gzipped sitemap in an index has a query after its name', async () => {
  const site = await serve({ '*': '' });
  site.routes['/sitemap.xml'] =
    `<sitemapindex><sitemap><loc>${site.url}s.xml.gz?from=1&amp;to=2</loc></sitemap></sitemapindex>`;
  site.routes['/s.xml.gz?from=1&to=2'] = { body: gzipSync(`<urlset><url><loc>${site.url}a</loc></url></urlset>`) };
  expect((await crawled({ seeds: [site.url], sitemaps: true })).paths).toEqual(['/', '/a']);
});
