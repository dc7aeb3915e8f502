import { expect, test } from 'vitest';
import { crawled } from '../support/run.js';
import { rawSite } from '../support/servers.js';
import { linksTo, serve } from '../support/site.js';

const bytes = (...parts: (string | number[])[]) => Buffer.concat(parts.map((part) => Buffer.from(part as string)));
const typed = (type: string, body: Buffer | string) => ({ headers: { 'content-type': type }, body });

const MIDDLE_GBK = [0xd6, 0xd0];

test.each([
  ['the header', 'text/html; charset=GB2312', bytes('<title>', MIDDLE_GBK), '中'],
  ['a meta tag', 'text/html', bytes('<meta charset=shift_jis><title>', [0x93, 0xfa]), '日'],
  [
    'http-equiv',
    'text/html',
    bytes('<meta http-equiv=Content-Type content="text/html; charset=windows-1251"><title>', [0xdf]),
    'Я',
  ],
  ['a late meta tag', 'text/html', bytes(`<!--${'x'.repeat(5000)}--><meta charset=koi8-r><title>`, [0xf1]), 'Я'],
  [
    'a meta tag late in the first kB of a 7-bit page',
    'text/html',
    bytes(`<!--${'x'.repeat(900)}--><meta charset=iso-2022-jp><title>\x1b$BF|\x1b(B`),
    '日',
  ],
  ['the header over a meta tag', 'text/html; charset=koi8-r', bytes('<meta charset=utf-8><title>', [0xf1]), 'Я'],
  ['a byte order mark over the header', 'text/html; charset=latin1', Buffer.from('\ufeff<title>é', 'utf16le'), 'é'],
  ['latin1 as windows-1252', 'text/html; charset=iso-8859-1', bytes('<title>', [0x80]), '€'],
  ['UTF-8 when nothing is declared', 'text/html', bytes('<title>中é'), '中é'],
  ['UTF-8 when the label is unknown', 'text/html; charset=nonsense', bytes('<title>中é'), '中é'],
  [
    'an XML declaration',
    'application/xhtml+xml',
    bytes('<?xml version="1.0" encoding="gbk"?><title>', MIDDLE_GBK),
    '中',
  ],
])('the charset is taken from %s', async (_, type, start, title) => {
  const end = Buffer.from('</title>', start[0] === 0xff ? 'utf16le' : 'utf8');
  const site = await serve({ '/': typed(type, Buffer.concat([start, end])) });
  expect((await crawled({ seeds: [site.url] })).at('/').title).toBe(title);
});

test("a link's path is sent in UTF-8, and its query in the page's charset", async () => {
  const body = bytes('<a href="/', MIDDLE_GBK, '?q=', MIDDLE_GBK, '">');
  const site = await serve({ '/': typed('text/html; charset=gbk', body), '*': linksTo() });
  expect((await crawled({ seeds: [site.url] })).paths).toEqual(['/', '/%E4%B8%AD?q=%D6%D0']);
});

test('HTML with no content type is a page', async () => {
  const ok = 'HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n';
  const url = await rawSite({ '/': ok + linksTo('/a'), '/a': ok });
  expect((await crawled({ seeds: [url] })).paths).toEqual(['/', '/a']);
});

test('other types are stored and not parsed, or left alone with types', async () => {
  const site = await serve({
    '/': linksTo('/a.txt'),
    '/a.txt': typed('text/plain', linksTo('/hidden')),
    '*': linksTo(),
  });
  const all = await crawled({ seeds: [site.url] });
  expect(all.paths).toEqual(['/', '/a.txt']);
  expect(all.at('/a.txt').html).toBe(linksTo('/hidden'));
  const some = await crawled({ seeds: [site.url], types: ['text/html'] });
  expect(some.at('/a.txt')).toMatchObject({ state: 'skipped', reason: 'type' });
});
