import { expect, test } from 'vitest';
import { structuredOf } from '../../src/page/structured.js';
import { times } from '../support/site.js';
import { contentOf, PAGE_URL } from './pages.js';

const microdataOf = (html: string) => structuredOf(contentOf(html), PAGE_URL).microdata;

test('an item has the properties that its itemref names', () => {
  const html = `<div itemscope itemref="offer maker absent"><b itemprop=name>Pear</b></div>
    <p id=offer itemprop=offers itemscope><i itemprop=price>4</i></p><div id=maker><b itemprop=brand>Oak</b></div>`;
  expect(microdataOf(html)).toEqual([{ name: 'Pear', offers: { price: '4' }, brand: 'Oak' }]);
});

test('references that go round in a circle end, and those that multiply are refused', () => {
  const item = (id: number, ref: string) => `<p id=i${id} itemprop=next itemscope itemref="${ref}"></p>`;
  const start = '<p itemscope itemref=i0></p>';
  expect(microdataOf(start + item(0, 'i1') + item(1, 'i0'))).toEqual([{ next: { next: {} } }]);
  const doubling = times(60, (id) => item(id, `i${id + 1} i${id + 2}`)).join('');
  expect(() => microdataOf(start + doubling)).toThrow(/microdata has over/);
});
