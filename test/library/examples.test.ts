import { dirname } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ITEMS, startShop } from '../../examples/shop-site.js';
import { cli, jsonLines, node, scratch } from '../support/run.js';

const shop = await startShop();
afterAll(shop.close);

const example = (name: string, args: string[] = [], env = {}) =>
  node(['--import', 'tsx', `examples/${name}.ts`, ...args], { env: { ...process.env, ...env } }).done;

async function emittedBy(name: string, path: string) {
  const out = scratch();
  await cli('crawl', shop.url + path, '--crawler', `examples/${name}.ts`, '--out', out);
  return jsonLines((await cli('export', out, '--data')).stdout);
}

test('the scraper emits each item', async () => {
  const items = await emittedBy('scraper', 'list');
  expect(items.sort((a, b) => a.price - b.price)).toMatchObject(ITEMS.map(({ name, price }) => ({ name, price })));
});

test('the login reaches the orders', async () => {
  expect(await emittedBy('login', 'account')).toMatchObject([{ order: 'Lamp' }, { order: 'Rug' }]);
});

test('the JSON API is paged to its end', async () => {
  expect(jsonLines((await example('json-api', [`${shop.url}api/search`])).stdout)).toEqual(ITEMS);
});

test('the link check finds the broken link', async () => {
  const stdout = `${shop.url}history\tHTTP 404 Not Found\tlinked from ${shop.url}about\n`;
  expect(await example('broken-links', [shop.url])).toMatchObject({ code: 1, stdout });
});

test('the demo crawls the shop', async () => {
  const { code, stdout, stderr } = await example('demo', [], { TMPDIR: dirname(scratch()) });
  expect([code, stdout, stderr]).toEqual([
    0,
    expect.stringContaining('redirects to'),
    expect.stringContaining('Finished: 16 pages'),
  ]);
});
