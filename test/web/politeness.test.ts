import { expect, test } from 'vitest';
import { Pace } from '../../src/engine/hosts/pace.js';
import { Robots } from '../../src/policy/robots.js';
import { crawled } from '../support/run.js';
import { linksTo, plainText, serve, times } from '../support/site.js';

const many = (count: number) => linksTo(...times(count, (i) => `/${i}`));

test.each([
  ['User-agent: *\nDisallow: /a', '/ab', false],
  ['User-agent: *\nDisallow: /a\nAllow: /a/b', '/a/b', true],
  ['User-agent: *\nDisallow: /a\nAllow: /a', '/a', true],
  ['User-agent: *\nDisallow: /*.pdf$', '/x.pdf?y', true],
  ['User-agent: *\nDisallow: /*?sort=', '/x?sort=up', false],
  ['User-agent: *\nDisallow: /\n\nuser-agent: RIPPLECRAWL\nDisallow:', '/a', true],
  ['User-agent: other\nUser-agent: ripplecrawl/9\rDisallow: /é', '/%c3%a9', false],
  [`User-agent: *\nDisallow: /${'*a'.repeat(200)}*b$`, `/${'a'.repeat(5000)}`, true],
])('robots.txt, case %#', (text, path, isAllowed) => {
  expect(new Robots(text, 'Ripplecrawl/1').forbidding(path) === undefined).toBe(isAllowed);
});

test('robots.txt is asked for once, and Crawl-delay and nofollow are obeyed', async () => {
  const site = await serve({
    '/robots.txt': plainText('User-agent: *\nCrawl-delay: 0.3'),
    '/': linksTo('/meta', '/header'),
    '/meta': `<meta name=ROBOTS content="noindex, nofollow">${linksTo('/x')}`,
    '/header': { headers: { 'x-robots-tag': 'nofollow' }, body: linksTo('/y') },
  });
  const { status, pages } = await crawled({ seeds: [site.url] });
  const starts = pages.map(({ fetchedAt = '' }) => Date.parse(fetchedAt)).sort();
  expect(Math.min(starts[1] - starts[0], starts[2] - starts[1])).toBeGreaterThan(280);
  expect([status.leftOut, site.count('/robots.txt')]).toEqual([{ nofollow: 2 }, 1]);
});

test('pages wait while robots.txt fails, and end with that reason if it goes on failing', async () => {
  const late = await serve({ '/robots.txt': ({ nth }) => ({ status: nth === 1 ? 500 : 404 }), '/': '' });
  const never = await serve({ '/robots.txt': { status: 503 }, '/': '' });
  const { at } = await crawled({ seeds: [late.url, never.url], maxAttempts: 2 });
  expect([at(late.url).state, at(never.url).reason, never.count('/')]).toEqual(['fetched', 'robots-unreachable', 0]);
});

test('Retry-After pauses the whole host and no other, and costs no page', async () => {
  let pausedUntil = 0;
  let early = 0;
  const strict = await serve({
    '/': many(6),
    '*': ({ at }) => {
      if (at < pausedUntil) early++;
      if (strict.hits.length % 3 > 0) return '';
      pausedUntil = at + 950;
      return { status: 429, headers: { 'retry-after': '1' } };
    },
  });
  const other = await serve({ '/': many(6), '*': '' });
  const { fetched } = await crawled({ seeds: [strict.url, other.url], hostConcurrency: 1, maxAttempts: 2 });
  expect([fetched.length, early]).toEqual([14, 0]);
  expect(other.hits.at(-1)?.at).toBeLessThan(strict.hits.at(-1)?.at ?? 0);
});

test('an absurd delay is reported, and not slept through', async () => {
  const slow = await serve({ '/robots.txt': plainText('User-agent: *\nCrawl-delay: 86400'), '/': '' });
  const paused = await serve({ '/': { status: 503, headers: { 'retry-after': '86400' } } });
  const { status } = await crawled({ seeds: [slow.url, paused.url] });
  expect(status.reasons).toEqual({ 'crawl-delay': 1, 'retry-after': 1 });
});

test('a dead host is given up as a whole', async () => {
  const dead = await serve({});
  dead.close();
  const { status } = await crawled({ seeds: times(500, (i) => dead.url + i), maxAttempts: 2 });
  expect(status).toMatchObject({ reasons: { connection: 500 }, requests: 0 });
});

test('a struggling host gets fewer requests at once, and more again when it recovers', () => {
  let now = 2;
  const pace = new Pace({ now: () => now, after: () => () => {} }, 4, () => 0);
  function slots() {
    let started = 0;
    for (; pace.readyAt <= now; started++) pace.reserve();
    for (let i = 0; i < started; i++) pace.cancel();
    return started;
  }
  pace.struggled(1);
  pace.struggled(1);
  expect(slots()).toBe(2);
  now = 5;
  pace.struggled(4);
  expect(slots()).toBe(1);
  times(8, () => pace.answered());
  expect(slots()).toBe(4);
});
