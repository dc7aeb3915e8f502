import { expect, test } from 'vitest';
import { crawled } from '../support/run.js';
import { linksTo, serve, times } from '../support/site.js';

async function requestedFrom(html: string, options = {}) {
  const site = await serve({ '/dir/page': html, '*': '' });
  await crawled({ seeds: [`${site.url}dir/page`], ...options });
  return site
    .pageHits()
    .slice(1)
    .map(({ path }) => path)
    .sort();
}

test.each([
  [
    'every element that navigates',
    '<A HREF=a><map><area href=b></map><iframe src=c></iframe><frame src=d><svg><a xlink:href="e"/></svg>',
    ['/dir/a', '/dir/b', '/dir/c', '/dir/d', '/dir/e'],
  ],
  [
    'the first base, wherever it stands',
    '<a href=a></a><base target=x><base href=/other/><base href=/late/>',
    ['/other/a'],
  ],
  ['the next page, and no other link element', '<link rel="Next" href=a><link rel=icon href=b>', ['/dir/a']],
  ['dots, backslashes, spaces and entities', '<a href="..\\x y?a=1&amp;b=&copy=2#top">', ['/x%20y?a=1&b=&copy=2']],
  [
    'nothing in comments, scripts or text areas',
    '<!-- <a href=a> --><script>"<a href=b>"</script><textarea><a href=c></textarea>',
    [],
  ],
  [
    'no other schemes',
    '<a href="mailto:a@b"><a href="javascript:go()"><a href="data:,x"><a href="#top"><a href="">',
    [],
  ],
  [
    'URLs that a server may tell apart',
    linksTo('a', 'A', 'a/', 'a?', 'a?x=1&y=2', 'a?y=2&x=1', '%61'),
    ['/dir/%61', '/dir/A', '/dir/a', '/dir/a/', '/dir/a?', '/dir/a?x=1&y=2', '/dir/a?y=2&x=1'],
  ],
])('follows %s', async (_, html, paths) => {
  expect(await requestedFrom(html)).toEqual(paths);
});

test('dropParams merges what differs only in those parameters', async () => {
  const html = linksTo('a?utm_source=x&id=1', 'a?id=1&SID=9', 'a;sid=7?id=1');
  expect(await requestedFrom(html, { dropParams: ['utm_*', 'sid'] })).toEqual(['/dir/a?id=1']);
});

test('images are fetched only on request', async () => {
  const html = '<img src=a srcset="b 2x, c,d 3x"><picture><source srcset=e></picture>';
  expect(await requestedFrom(html)).toEqual([]);
  expect(await requestedFrom(html, { images: true })).toEqual(['/dir/a', '/dir/b', '/dir/c,d', '/dir/e']);
});

test('traps and limits are counted by reason', async () => {
  const site = await serve({
    '/': linksTo('/loop/', `/${'x'.repeat(9000)}`, `/${times(101, String).join('/')}`),
    '*': linksTo('loop/'),
  });
  const { status } = await crawled({ seeds: [site.url] });
  expect(status.leftOut).toEqual({ trap: 1, 'too-long': 1, 'too-nested': 1 });
  expect(status.counts.fetched).toBe(4);
});

test('a page that is nested without end, and a pattern that backtracks, hang nothing', async () => {
  const html = `${'<div><b>'.repeat(200_000)}${linksTo(`${'a'.repeat(500)}!`)}`;
  expect(await requestedFrom(html, { exclude: ['(a+)+$'] })).toHaveLength(1);
});

test('the ceiling stops an endless site, resumably', async () => {
  const site = await serve({ '*': ({ path }) => linksTo(`/${Number(path.slice(1)) + 1}`) });
  const { status, out } = await crawled({ seeds: [site.url], ceiling: 10 });
  expect(status).toMatchObject({ state: 'stopped', reason: 'ceiling', counts: { fetched: 10, pending: 1 } });
  expect((await crawled({ out, resume: true })).fetched).toHaveLength(20);
});
