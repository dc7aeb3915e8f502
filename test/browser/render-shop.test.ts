import { expect, test } from 'vitest';
import crawler from '../library/troubled-crawler.js';
import { PRODUCTS, serveTroubledShop } from '../library/troubled-shop.js';
import { crawled } from '../support/run.js';

test('a shop that logs out, blocks and loads more gives every product once', async () => {
  const shop = await serveTroubledShop();
  const { pages, status } = await crawled({ ...crawler, seeds: [shop.url] });
  expect(pages.flatMap(({ data = [] }) => data).sort()).toEqual(PRODUCTS);
  expect([status.state, shop.count('/logout')]).toEqual(['finished', 0]);
  expect(Math.min(shop.seen.sessions, shop.seen.blockPages)).toBeGreaterThan(2);
});
