import { expect, test } from 'vitest';
import { ByteBudget } from '../../src/http/budget.js';
import { Client, type Surroundings } from '../../src/http/client.js';
import { Cookies } from '../../src/http/cookies.js';
import { isAllowedAddress } from '../../src/http/guard.js';
import { DEFAULTS } from '../../src/model/options.js';
import { crawled } from '../support/run.js';
import { linksTo, redirectTo, serve } from '../support/site.js';

test('only public addresses pass', () => {
  const refused =
    '0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.169.254 172.16.0.1 192.168.0.1 224.0.0.1 :: ::1 fe80::1 fd00:ec2::254 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::';
  expect(refused.split(' ').filter((address) => isAllowedAddress(address))).toEqual([]);
  expect(['8.8.8.8', '2606:4700::1', '::ffff:8.8.8.8'].map((address) => isAllowedAddress(address))).toEqual([
    true,
    true,
    true,
  ]);
  expect(['10.1.2.3', '10.2.0.0'].map((address) => isAllowedAddress(address, ['10.1.0.0/16']))).toEqual([true, false]);
});

test('no spelling of an address, no redirect and no handler reaches a server that was not a seed', async () => {
  const inner = await serve({ '*': '' });
  const { port } = new URL(inner.url);
  const spellings = ['127.0.0.1', '2130706433', '0x7f.1', '0177.0.0.1', '[::ffff:127.0.0.1]', 'localhost'];
  const site = await serve({
    '/': linksTo('/hop', ...spellings.map((host, i) => `http://${host}:${port}/${i}`)),
    '/hop': redirectTo(`${inner.url}hop`),
  });
  const visit = ({ enqueue }) => enqueue(`${inner.url}chosen`);
  const { status } = await crawled({ seeds: [site.url], scope: 'any', visit });
  expect([status.reasons, inner.hits]).toEqual([{ 'private-address': 8 }, []]);
});

function send(url: string, surroundings: Surroundings, allowRanges?: string[]) {
  const client = new Client({ settings: { ...DEFAULTS, allowRanges }, trustSeeds: false }, surroundings);
  const access = {
    signal: new AbortController().signal,
    seeds: [],
    cookies: new Cookies(''),
    share: new ByteBudget(1e6).open(),
  };
  return client.send({ url }, access).finally(() => client.close());
}

test("a name is judged by its DNS answer, and a stack's secret headers go to their origin alone", async () => {
  const site = await serve({ '*': '' });
  const [ours, theirs] = ['shop.test', 'other.test'].map((name) => site.origin.replace('127.0.0.1', name));
  const resolver = async () => [{ address: '127.0.0.1', family: 4 }];
  await expect(send(`${ours}/`, { resolver })).rejects.toMatchObject({ reason: 'private-address' });
  const originHeaders = new Map([[ours, { 'x-key': 'secret' }]]);
  for (const origin of [ours, theirs]) await send(`${origin}/`, { resolver, originHeaders }, ['127.0.0.1/32']);
  expect(site.hits.map(({ headers }) => headers['x-key'])).toEqual(['secret', undefined]);
});

test("credentials stay with the seed's host, and out of records and the status", async () => {
  const other = await serve({ '*': '' }, '127.0.0.2');
  const site = await serve({
    '/': { headers: { 'set-cookie': 'id=hunter2' }, body: linksTo(other.url, '/hop') },
    '/hop': redirectTo(`${other.url}hop`),
  });
  const seeds = [site.url.replace('//', '//ann:hunter2@')];
  const { pages, status, at } = await crawled({
    seeds,
    scope: 'any',
    allowPrivate: true,
    headers: { 'x-key': 'hunter2' },
  });
  expect(site.hits.at(-1)?.headers).toMatchObject({
    authorization: `Basic ${btoa('ann:hunter2')}`,
    'x-key': 'hunter2',
    cookie: 'id=hunter2',
  });
  expect(other.pageHits()).toHaveLength(2);
  expect(JSON.stringify([other.hits, pages, status, at(site.url).headers])).not.toMatch(/hunter2|Basic/);
});
