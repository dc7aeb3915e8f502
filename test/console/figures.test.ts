import { expect, test } from 'vitest';
import { sum } from '../../src/model/counts.js';
import { readableUrl, size } from '../../src/results/figures.js';
import { shortTitle } from '../../src/results/report/listing.js';
import { Timeline } from '../../src/results/report/timeline.js';

test.each([
  ['/caf%C3%A9?q=%D0%B4%D0%B0', '/café?q=да'],
  ['/a%2Fb%20c%3Fd', '/a%2Fb%20c%3Fd'],
  ['/latin-1-%E9', '/latin-1-%E9'],
  ['/%E2%80%AEgpj.%C3%A9xe', '/%E2%80%AEgpj.éxe'],
])('the URL %s is shown as %s', (url, shown) => {
  expect(readableUrl(url)).toBe(shown);
});

test('a small size is not rounded to nothing', () => {
  expect([19, 1500, 2_500_000].map(size)).toEqual(['19 B', '2 kB', '2.5 MB']);
});

test('a long title is cut before an emoji, and never inside it', () => {
  const start = 'x'.repeat(195);
  expect(shortTitle(`${start}👨‍👩‍👧‍👦 and more`)).toBe(`${start}…`);
});

test('a steady crawl has a steady rate, however long it takes', () => {
  const timeline = new Timeline();
  for (let page = 0; page < 50_000; page++) timeline.add(1e12 + page * 50);
  const { pagesPerSecond } = timeline.rate();
  expect(pagesPerSecond.length).toBeLessThanOrEqual(60);
  expect(sum(pagesPerSecond.map((rate) => Math.abs(rate - 20)))).toBe(0);
});
