import { expect, test } from 'vitest';
import { inspect } from '../../src/local/inspect.js';
import { openCrawl } from '../../src/local/library.js';
import { ResponseContent } from '../../src/page/content.js';
import { isShell } from '../../src/page/shell.js';
import { cli, crawled, scratchFile } from '../support/run.js';
import { redirectTo, serve } from '../support/site.js';

const LAMP = `<title>Lamp</title><meta property="og:type" content="product"><h1>Lamp</h1><p class="price">$12</p>`;

test('a failure names the line of a TypeScript module, also from inside a library', async () => {
  const site = await serve({ '/': LAMP });
  const lines = [
    'interface Item {',
    '  name: string;',
    '}',
    'export default {',
    '  visit({ $ }): Item {',
    "    return { name: $('a[').text() };",
    '  },',
    '};',
  ];
  const { code, stdout } = await cli('inspect', site.url, '--crawler', scratchFile('shop.ts', lines.join('\n')));
  expect([code, stdout]).toEqual([1, expect.stringMatching(/handler: .* \(at shop\.ts:6\)/)]);
});

test('inspect follows redirects to one page, and shows what a handler and a selector make of it', async () => {
  const site = await serve({ '/': redirectTo('/lamp'), '/lamp': `${LAMP}<a href="/other">Other</a>` });
  const seen = await inspect(site.url, {
    type: 'item',
    select: '.price',
    visit: {
      item({ page, emit, enqueue }) {
        emit([page.markdown.split('\n')[0], page.structured.openGraph.type]);
        enqueue('next');
      },
    },
  });
  expect(seen).toMatchObject({
    record: { url: `${site.url}lamp`, state: 'fetched' },
    data: [['# Lamp', 'product']],
    enqueued: [{ url: `${site.url}next` }],
    matches: [{ text: '$12', html: '<p class="price">$12</p>' }],
  });
  expect(site.pageHits().map(({ path }) => path)).toEqual(['/', '/lamp']);
});

test('inspect tries a mended handler on the stored page that it failed on', async () => {
  const site = await serve({ '/': LAMP });
  const { out } = await crawled({ seeds: [site.url], maxAttempts: 1, visit: () => JSON.parse('') });
  const from = await openCrawl(out);
  const { record, data } = await inspect(site.url, { from, visit: ({ page, emit }) => emit(page.title) });
  await expect(inspect(`${site.url}absent`, { from })).rejects.toThrow(/not in the stored crawl/);
  await expect(inspect(site.url, { from, select: 'a[' })).rejects.toThrow(/not a CSS selector/);
  await from.close();
  expect([record.state, record.message, data, site.count('/')]).toEqual(['fetched', undefined, ['Lamp'], 1]);
});

const MENU = `<nav>${'<a href="/">Some section</a>'.repeat(50)}</nav>`;
const SCRIPT = '<script src="/app.js"></script>';

test.each([
  [true, `<title>${'A long title '.repeat(30)}</title><div id="root"></div>${SCRIPT}`],
  [true, `${MENU}<h1>All the lamps that we have in stock</h1><app-list></app-list>${SCRIPT}`],
  [true, `<noscript>${'Turn scripts on. '.repeat(30)}</noscript><p>Loading the catalogue of our shop…</p>${SCRIPT}`],
  [false, `<h1>Lamp</h1><p>It is made of brass, and costs $12.</p>${SCRIPT}`],
  [false, `<div id="advert"></div><p>${'Plenty of text. '.repeat(30)}</p>${SCRIPT}`],
  [false, '<div id="root"></div><script type="application/ld+json">{}</script>'],
])('whether a page is a shell for scripts: %s, case %#', (expected, html) => {
  expect(isShell(new ResponseContent({ 'content-type': 'text/html' }, Buffer.from(html)))).toBe(expected);
});
