import { expect, test } from 'vitest';
import { fetchRobots } from '../../src/http/fetch-robots.js';
import { Robots } from '../../src/policy/robots.js';

async function read(file: string | Buffer) {
  const reply = { status: 200, headers: {}, body: Buffer.from(file) };
  const { text } = await fetchRobots(async () => reply, 'http://shop.test', undefined);
  return new Robots(text, 'Ripplecrawl/1');
}

test.each<[string, string | Buffer]>([
  ['misspelt', 'useragent: *\nDissalow: /café'],
  ['with spaces in its names', 'User Agent : *\nDis allow : /café'],
  ['without colons', 'User-agent *\nDisallow /café'],
  ['with wide colons and hard spaces', 'User-agent：\u00a0*\nDisallow：/café\u200b'],
  ['in UTF-16', Buffer.from('\ufeffUser-agent: *\r\nDisallow: /café', 'utf16le')],
  ['in Windows-1252', Buffer.from('User-agent: *\nDisallow: /café', 'latin1')],
  ['with a byte order mark that was encoded twice', 'ï»¿User-agent: *\nDisallow: /café'],
  ['on one line', 'User-agent: * Disallow: /other Disallow: /café'],
  ['as HTML', '<html><body><p>User-agent: *<br>Disallow: /café</p>'],
  ['as RTF', '{\\rtf1\\ansi\n\\f0\\fs24 \\cf0 User-agent: *\\\nDisallow: /café\\\n}'],
  ['with lists', 'User-agent: Otherbot, Ripplecrawl\nDisallow: /other, /café;'],
  ['with quotes', 'User-agent: "*"\nDisallow: “/café”'],
  ['without the first slash', 'User-agent: *\nDisallow: café'],
  ['with a whole URL', 'User-agent: *\nDisallow: https://shop.test/café'],
])('a ban is obeyed in a robots.txt %s', async (_, file) => {
  const robots = await read(file);
  expect(['/caf%C3%A9/menu', '/open'].map((path) => robots.forbidding(path) !== undefined)).toEqual([true, false]);
});

test('a line that is commented out in any style, or is empty, bans nothing', async () => {
  const robots = await read('User-agent: *\n# Disallow: /\n// Disallow: /\n; Disallow: /\nDisallow: ""\nDisallow: ;');
  expect(robots.forbidding('/open')).toBeUndefined();
});

test('a delay may have a comma and a unit, and a sitemap a hyphen', async () => {
  const robots = await read('User-agent: *\nCrawl delay: 1,5s\nSite-map: http://shop.test/s.xml');
  expect(robots).toMatchObject({ delayMs: 1500, sitemaps: ['http://shop.test/s.xml'] });
});
