import { describe, expect, test } from 'vitest';
import { checkSelector } from '../../src/page/markdown.js';
import { convert, paragraphs } from './pages.js';

const TEXT = paragraphs('Weather', 12);
const KEPT = paragraphs('Kept', 12);
const ARTICLE = '<meta property=og:type content=article>';
const links = (label: string) => [1, 2, 3].map((n) => `<li><a href=/${n}>${label} number ${n} of three</a>`).join('');

test.each([
  ['beside a tiny main', `<main>Menu</main><div>${KEPT}</div>`],
  ['that is hidden until scripts run', `<p>Wait</p><div style="display: none">${KEPT}</div>`],
  ['for browsers without scripts', `<div id=app></div><noscript>${KEPT}</noscript>`],
  ['in a closed tab inside the list of tabs', `${TEXT}<div role=tablist><div role=tabpanel hidden>Kept</div></div>`],
  ['in a closed accordion', `${TEXT}<button aria-expanded=false aria-controls=a>Why?</button><p id=a hidden>Kept</p>`],
  ['in an accordion with no ARIA', `${TEXT}<div class=accordion-item><h3>Why?</h3><div hidden>Kept</div></div>`],
  ['in the short last line of an article', `${ARTICLE}${TEXT}<div>Kept, he said.</div>`],
  ['in the folded rows of a table', `${TEXT}<table><tr><td>a<td>b<tr style=display:none><td>Kept<td>c</table>`],
  ['between the rows of a table', '<table><tr><td>a<td>b</tr>Kept</table>'],
  ['that is hidden only on small screens', `${TEXT}<p class="hidden md:block">Kept</p>`],
  ['after a frame that never closes', `<noscript><iframe src=/count /></noscript>${KEPT}`],
  ['in a wrapper that is named like furniture', `<div class=sidebar-layout>${KEPT}</div><p>Other</p>`],
  ['in a wrapper that is named like comments', `${ARTICLE}<h1>T</h1><div class=commentable-comments>${KEPT}</div>`],
  ['under a heading about cookies', `${TEXT}<div id=cookie-jars><h2>Cookie jars</h2>Kept</div>`],
  ['of a page that is only a menu', '<nav><a href=/a>Kept</a></nav>'],
  ['in a sentence, whatever its class', `${ARTICLE}${TEXT.replace('keeper', '<span class=author>Kept</span>')}`],
  ['in a table, whatever its class', `${ARTICLE}${TEXT}<table><tr><th>Day<th>By<tr><td>1<td class=author>Kept</table>`],
  [
    'that names the authors of a thread',
    ARTICLE +
      ['Kept', 'B', 'C']
        .map((name) => `<div class=post-body><b class=author>${name}</b>${paragraphs(name, 2)}</div>`)
        .join(''),
  ],
  [
    'of a list of products beside a long text',
    `<ul>${links('Kept').replaceAll('<li>', '<li><img src=a.png>').repeat(9)}</ul><article>${TEXT}</article>`,
  ],
  [
    'around the price of a product',
    `<meta property=og:type content=product><h1>Lamp</h1><form class=cart>Kept: <b>€</b>40</form>${TEXT}`,
  ],
  ['that is a tag in a sentence', `${TEXT}<p>The lamp is always <a rel=tag href=/t>Kept</a> lit.</p>`],
  ['beside a link to sign up', `${TEXT}<div>Kept: $5 a month <a href=/up>Sign up</a></div>`],
  ['that leads into an article', `${ARTICLE}<h1>T</h1>${paragraphs('Kept', 1)}<div>${TEXT}</div>`],
  ["in an author's list of links", `${ARTICLE}${TEXT}<ul>${links('Kept')}</ul>`],
  [
    "in a manual's box of links",
    `${ARTICLE}<meta name=generator content=mkdocs>${TEXT}<ul class=x>${links('Kept')}</ul>`,
  ],
  ["before a manual's first paragraph", `<h2>Kept</h2><div>${TEXT}<pre>go()</pre></div>`],
])('keeps content %s', (_, html) => {
  expect(convert(html)).toContain('Kept');
});

test('what React streams takes the place of what stood in for it', () => {
  const html = `<main><h1>Log</h1><!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><p>End</p></main>
    <div hidden id="S:0"><p>First</p><template id="P:1"></template></div><div hidden id="S:1"><p>Second</p></div>`;
  expect(convert(html)).toBe('# Log\n\nFirst\n\nSecond\n\nEnd');
});

test('what stands around the content makes no difference to it', () => {
  const page = (
    now: string,
  ) => `<header><a href=/>Home</a> ${now}</header><nav>${now}</nav><div class=cookieBar>${now}</div>
    <h1>Log</h1><p>Calm.</p><input value=${now}><span hidden>${now}</span><aside>${now}</aside><footer>${now}</footer>${TEXT}`;
  expect(convert(page('10:15'))).toBe(convert(`<h1>Log</h1><p>Calm.</p>${TEXT}`));
  expect(convert('<p>10:15</p><main>Calm.</main>')).toBe('Calm.');
});

describe('by the kind of page', () => {
  test('an article is its title and its body', () => {
    const cards = links('Story').replaceAll('<li>', '<li><img src=a.png>');
    const html = `${ARTICLE}<div><h1>Fog</h1><div class=postByline>By the keeper</div><div>3 May</div>
      <div>${TEXT}<p>Read more: <a href=/rain>A week of rain on the northern coast</a></p><ul>${cards}</ul></div>
      <div><h3>You may also like</h3>${paragraphs('Teaser', 1)}</div><form>Your address</form></div>
      <div id=comments><h2>Comments</h2>${paragraphs('Opinion', 30)}</div>`;
    expect(convert(html)).toBe(convert(`<h1>Fog</h1>${TEXT}`));
  });

  test('a thread keeps every post with its author, and loses signatures and buttons', () => {
    const post = (name: string) => `<div class=comment><b class=author>${name}</b>${paragraphs(name, 1)}
      <div class=signature>Sent from a boat</div><a class=btn href=/reply>Reply</a></div>`;
    const html = `<div itemtype=https://schema.org/DiscussionForumPosting>${post('North')}${post('South')}</div>`;
    expect(convert(html)).toBe(
      convert(['North', 'South'].map((name) => `<b>${name}</b>${paragraphs(name, 1)}`).join('')),
    );
  });

  test('a product keeps its price and one copy of its description, and loses reviews', () => {
    const about = `<div>${paragraphs('Lamp', 4)}</div>`;
    const html = `<script type=application/ld+json>{"@type": "Product"}</script><h1>Lamp</h1><p>$40</p>${about}${about}
      <div class=product-reviews>${paragraphs('Praise', 8)}</div>`;
    expect(convert(html)).toBe(convert(`<h1>Lamp</h1><p>$40</p>${about}`));
  });

  test('a list of posts that calls itself an article keeps them all', () => {
    const html = `${ARTICLE}<h1>News</h1><ul class=posts>${links('Story').replaceAll('<li>', '<li><img src=a.png>')}</ul>`;
    expect(convert(html).match(/Story/g)).toHaveLength(3);
  });
});

describe('listings', () => {
  const PRODUCT = '<meta property=og:type content=product>';
  const grid = (price = '') =>
    `<div>${Array.from({ length: 24 }, (_, n) => `<div><img src=a.png><a href=/${n}>Storm lantern in polished brass, size ${n}</a>${price}</div>`).join('')}<p>Page 1</p></div>`;
  const lanternsIn = (html: string) => convert(html).match(/Storm lantern/g)?.length ?? 0;

  test.each([
    [
      'in a wrapper that is named like a menu',
      `<h1>Lamps</h1><p>All of them.</p><div class=sidebar-right>${grid()}</div>`,
    ],
    ['for sale, on a page that calls itself an article', `${ARTICLE}<h1>Lamps</h1>${grid('$40')}<div>${TEXT}</div>`],
    ['on a page that calls itself a product', `${PRODUCT}<h1>Lamps</h1><div class=related>${grid('$40')}</div>${TEXT}`],
    [
      'under a heading that would lead away from an article',
      `<script type=application/ld+json>{"@type": "CollectionPage"}</script><h1>Lamps</h1>${TEXT}
        <section><h2>Popular products</h2>${grid().replaceAll('<img src=a.png>', '')}</section>`,
    ],
  ])('keep their items %s', (_, html) => {
    expect(lanternsIn(html)).toBe(24);
  });

  test.each([
    ['an article', `${ARTICLE}<h1>Fog</h1>${TEXT}<div class=related>${grid()}</div>`],
    ['a product', `${PRODUCT}<h1>Wick</h1><p>$2</p>${TEXT}<div class=related>${grid('$40')}</div>`],
  ])('are not the teasers under %s', (_, html) => {
    expect(lanternsIn(html)).toBe(0);
  });

  test('keep a description that stands outside main', () => {
    expect(convert(`<h1>Lamps</h1><main>${grid('$40')}</main><div>${paragraphs('Kept', 3)}</div>`)).toContain('Kept');
  });

  test('name each item once, and keep short lines that are alike', () => {
    const card = '<h3>Wick</h3><div><h3>Wick</h3></div><div>Yes</div><div>Yes</div>';
    expect(convert(`<link rel=canonical href=/collections/wicks>${card}`)).toBe('### Wick\n\nYes\n\nYes');
  });
});

test('a product keeps the dialog that holds its description, and no other', () => {
  const html = `<meta property=og:type content=product><main><h1>Lamp</h1>${TEXT}<div role=dialog>${paragraphs('Kept', 1)}</div>
    <div role=dialog>${paragraphs('Offer', 1)}<form></form></div></main><div role=dialog>${paragraphs('Offer', 2)}</div>`;
  expect(convert(html)).toContain('Kept');
  expect(convert(html)).not.toContain('Offer');
});

const THREAD = '<meta name=generator content=vBulletin>';

test.each([
  ['a box that asks to log in', THREAD, '<div>You must <a href=/in>log in</a> to reply.</div>'],
  ['the number of a post', THREAD, '<div><a href=#p2>#2</a></div>'],
  ['a long signature', THREAD, `<div class=signature>${paragraphs('Motto', 7)}</div>`],
  ['breadcrumbs in microdata', '', '<ol itemtype=https://schema.org/BreadcrumbList><li>Home<li>Log</ol>'],
  ['tags', '', '<div><a rel=tag href=/fog>Fog</a></div>'],
  ['a side menu of labels', '', '<div class=side-nav><b>Spring</b> <b>Autumn</b></div>'],
])('leaves out %s', (_, head, clutter) => {
  expect(convert(`${head}<main>${TEXT}${clutter}</main>`)).toBe(convert(TEXT));
});

test('a post keeps a number that it mentions', () => {
  expect(convert(`${THREAD}<p>See <a href=#p2>#2</a>.</p>`)).toContain('#2');
});

describe('selectors', () => {
  const html =
    '<body class=docs><main>Text<p class=note>Note</p></main><aside hidden><p>A<p>B<script>c</script></aside>';

  test.each([
    [{ content: 'body.docs > aside' }, 'A\n\nB'],
    [{ content: '.note, aside', remove: 'aside p + p' }, 'Note\n\nA'],
    [{ remove: 'main > :has(b), .note' }, 'Text'],
    [{ content: '#missing' }, 'Text\n\nNote'],
  ])('%j', (options, markdown) => {
    expect(convert(html, options)).toBe(markdown);
  });

  test('one that cannot be read is named', () => {
    expect(() => checkSelector('p[')).toThrow('"p[" is not a CSS selector');
  });
});

test.each([
  [
    'a menu that nothing marks',
    `<div id=left><ul>${links('Gone')}</ul></div><div><h2>A</h2>${paragraphs('Kept', 60)}</div>`,
  ],
  [
    'a logo and a path',
    `<a href=/><img src=Gone.png></a><div><a href=/>Gone</a> > <a href=/b>Gone too</a></div><h1>A</h1>${KEPT}`,
  ],
  ['a pager', `<h1>A</h1>${KEPT}<p>Next: <a href=/n rel=next>Gone</a>, Up: <a href=/u rel=up>Gone too</a></p>`],
  ['a pager with keys', `<h1>A</h1>${KEPT}<table><tr><td><a href=/p accesskey=p>Gone</a><td>Gone</table>`],
])('a manual loses %s', (_, html) => {
  const markdown = convert(`${html}<pre>go()</pre>`);
  expect([markdown.includes('Kept'), markdown.includes('Gone')]).toEqual([true, false]);
});

test.each([
  ['an index that has its first heading late', `<ul>${links('Kept')}</ul><h2>See also</h2><ul>${links('Other')}</ul>`],
  [
    'a sentence that leads to the next page',
    `${TEXT}<p>Kept is what we shall see on <a href=/n rel=next>the next page</a>.`,
  ],
  ['its table of contents', `<ul>${links('Kept').replaceAll('=/', '=#')}</ul><h1>A</h1>${TEXT}`],
])('a manual keeps %s', (_, html) => {
  expect(convert(`${html}<pre>go()</pre>`)).toContain('Kept');
});
