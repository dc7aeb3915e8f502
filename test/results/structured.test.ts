import { expect, test } from 'vitest';
import { ResponseContent } from '../../src/page/content.js';
import { structuredOf } from '../../src/page/structured.js';

const structured = (html: string) =>
  structuredOf(new ResponseContent({ 'content-type': 'text/html' }, Buffer.from(html)), 'https://shop.example/a/b');
const block = (json: string) => `<script type="application/ld+json">${json}</script>`;

test('JSON-LD is one flat list, without the blocks that are broken', () => {
  const blocks = [
    '{"@context":"x","@graph":[{"n":1},{"n":2}]}',
    '{broken',
    '//<![CDATA[\n[{"n":"a\nb"}];\n//]]>',
    `${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`,
  ];
  expect(structured(blocks.map(block).join('')).jsonLd).toEqual([{ n: 1 }, { n: 2 }, { n: 'a b' }]);
});

test('Open Graph has the first value of each property', () => {
  const html = `<meta property=og:image content=1><meta property=og:image content=2><meta name=og:title content="A &amp; B">
    <meta property=product:price:amount content=4><meta name=viewport content=x>`;
  expect(structured(html).openGraph).toEqual({ image: '1', title: 'A & B', 'product:price:amount': '4' });
});

test('microdata has the shape of JSON-LD', () => {
  const html = `<p itemprop=stray>x</p><div itemscope itemtype="https://schema.org/Product">
    <h1 itemprop=name> Pear <b>tree</b><script>x()</script></h1><img itemprop=image src=1.png><img itemprop=image src=/2.png>
    <p itemprop=offers itemscope><span itemprop="price lowPrice" content=4.50>4,50 €</span><time itemprop=until datetime=2030>then</time></div>`;
  expect(structured(html).microdata).toEqual([
    {
      '@type': 'https://schema.org/Product',
      name: 'Pear tree',
      image: ['https://shop.example/a/1.png', 'https://shop.example/2.png'],
      offers: { price: '4.50', lowPrice: '4.50', until: '2030' },
    },
  ]);
});

test('microdata that would multiply is refused', () => {
  expect(() => structured('<div itemscope itemprop="a b">'.repeat(60))).toThrow(/microdata has over/);
});
