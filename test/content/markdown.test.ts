import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sectionsOf } from '../../src/page/markdown.js';
import { contentOf, convert, PAGE_URL } from './pages.js';

const HALF = '<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>';
const ANNOTATED =
  '<math><semantics><mi>a</mi><annotation encoding="application/x-tex">\\alpha_1</annotation></semantics></math>';

test.each([
  ['headings and lists', '<h2>A<a href=#a>¶</a></h2><ol start=3><li>b<ul><li>c</ul></ol>', '## A\n\n3. b\n   - c'],
  ['code in a list', '<ul><li>a<pre>b\n\nc</pre></ul>', '- a\n\n  ```\n  b\n\n  c\n  ```'],
  ['quotes', '<blockquote><p>a<p>b<br>c</blockquote>', '> a\n>\n> b  \n> c'],
  ['sections that are laid out as a list', '<ul><li><h2>A</h2><h3>B</h3>c</ul>', '## A\n\n### B\n\nc'],
  [
    'absolute links',
    '<a href="../x(1)#y z"><code>x</code></a> <a href="javascript:go()">go</a> <img src=i.png alt=I>',
    '[`x`](https://a.example/x\\(1\\)#y%20z) go ![I](https://a.example/docs/i.png)',
  ],
  ['a link around emphasis around a block', '<a href=/x><b><div>Hi</div></b></a>', '[**Hi**](https://a.example/x)'],
  ['a card that is one link', '<a href=/x><h3>A</h3>b</a>', '### [A](https://a.example/x)\n\n[b](https://a.example/x)'],
  ['a link after an exclamation mark', 'Go!<a href=/x>on</a>', 'Go! [on](https://a.example/x)'],
  ['marks that touch their text', 'a<b> b </b><b>c</b><i></i> <code>`</code>', 'a **b c** `` ` ``'],
  [
    'no emphasis that Markdown would leave as asterisks',
    '<b>Note:</b>a<i>(b)</i> <b><code>c</code></b>s un<b>even</b>ly <s>~</s>',
    'Note:a(b) `c`s un**even**ly ~~\\~~~',
  ],
  [
    'markup that is split over elements as text',
    '<p><span>1</span>. a<p><span>#</span># b<p><span>-</span><span>--</span>',
    '1\\. a\n\n\\## b\n\n\\---',
  ],
  [
    'no link that is only a sign for a place',
    '<p>a <a href=#a>¶</a> <a href=#b>↩︎</a><a href=#c>1</a>',
    'a [1](https://a.example/docs/page#c)',
  ],
  ['no icon or counting pixel', 'a<img src=i.png width=16 height=16><img src=p.gif width=1 height=1 alt="">', 'a'],
  [
    'code that has a box for each line',
    '<div class=fragment><div class=line>if (a)</div>\n<div class=line>  <a href=/b>b</a>(*c);</div><div class=ttc>Tip</div></div>',
    '```\nif (a)\n  b(*c);\n```',
  ],
  [
    'code that a style sets apart',
    '<div style="font-family: monospace; white-space: pre">a\n  b</div>',
    '```\na\n  b\n```',
  ],
  [
    'code of several lines that has no pre',
    '<div><code>a<br>&nbsp; b</code></div><p>c <code>d\ne</code>',
    '```\na\n  b\n```\n\nc `d e`',
  ],
  [
    'a table whose heads stand before its rows',
    '<table><tr><th>a<td>b<tr><th>c<td>d</table>',
    '|  |  |\n| --- | --- |\n| a | b |\n| c | d |',
  ],
  ['a table of one row that lays out text', '<table><tr><td>a<td><p>b<p>c</table>', 'a\n\nb\n\nc'],
  ['words that only a style sheet parts', '<div><span>Oak</span><span>$5</span></div>', 'Oak $5'],
  [
    "a site's markup as text",
    '<p>&lt;script&gt; *a* b_c _d<p># e<p>1. f',
    '\\<script> \\*a\\* b_c \\_d\n\n\\# e\n\n1\\. f',
  ],
  [
    'code blocks',
    '<div class=highlight-python><pre>if a &lt; b:\n    <b>go</b>("```")</pre></div>',
    '````python\nif a < b:\n    go("```")\n````',
  ],
  ['code with numbered lines', '<pre><span class=ln>1</span>a\n<span class=ln>2</span>b</pre>', '```\na\nb\n```'],
  ['code beside its line numbers', '<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>', '```\na\nb\n```'],
  [
    'code with a row for each line',
    '<table><tr><td class=line-number>1<td>a<tr><td class=line-number>2<td> b</table>',
    '```\na\n b\n```',
  ],
  [
    'a table of examples whose result is a number',
    '<table><tr><th>Call<th>Result<tr><td><pre>6 * 7</pre><td><pre>42</pre></table>',
    'Call\n\nResult\n\n```\n6 * 7\n```\n\n```\n42\n```',
  ],
  [
    'tables with spans and lines',
    '<table><tr><th>a<th>b<tr><td colspan=2><p>c|d</p>e<br>f</table>',
    '| a | b |\n| --- | --- |\n| c\\|d<br>e<br>f |  |',
  ],
  ['an image that loads late', '<img src="data:," data-lazy-src=/a.png>', '![](https://a.example/a.png)'],
  ['a picture', '<picture><source srcset="/a.png 1x, /b.png 2x"><img></picture>', '![](https://a.example/a.png)'],
  ['MathML', `Is ${HALF}.`, 'Is $\\frac{1}{x^{2}}$.'],
  ['KaTeX', `<span class=katex><span>${ANNOTATED}</span><span aria-hidden=true>a1</span></span>`, '$\\alpha_1$'],
  ['MathJax', '<span class=MathJax_Preview>ab</span><script type="math/tex; mode=display">a<b</script>', '$$a< b$$'],
  ['TeX that waits for a script', '<span class="math notranslate">\\(a_1\\)</span>', '$a_1$'],
  ['text that is only called math', '<div class=math>Sums for children</div>', 'Sums for children'],
  ['the text of a page that is nested without end', `${'<div>'.repeat(100_000)}Deep`, 'Deep'],
])('writes %s', (_, html, markdown) => {
  expect(convert(html)).toBe(markdown);
});

test('without links, their text stays and images go', () => {
  expect(convert('<a href=/x>More</a> <img src=i.png alt=I>', { links: false })).toBe('More');
});

test('long links do not make a page grow without measure', () => {
  const long = `/${'a'.repeat(2000)}/`;
  const many = `<base href=${long}>${'<a href=b>x</a> '.repeat(10_000)}`;
  const wide = `<a href=${long}>${'<p>x</p>'.repeat(10_000)}`;
  for (const html of [many, wide]) {
    const markdown = convert(html);
    expect(markdown.length).toBeLessThan(12 * html.length);
    expect(markdown.match(/(?<!e)x/g)).toHaveLength(10_000);
  }
});

test('no nesting of tags loses or reorders a word', () => {
  const tags = 'a b i code sup div p h2 ul ol li dl dt dd blockquote pre table tr td br'.split(' ');
  const tag = fc.constantFrom(...tags.flatMap((name) => [`<${name} href=/x id=y>`, `</${name}>`]), 'text');
  const keepsWords = fc.property(fc.array(tag, { maxLength: 60, size: 'max' }), (parts) => {
    const html = parts.map((part, i) => (part === 'text' || i % 3 === 0 ? ` w${i} ${part}` : part)).join('');
    expect(convert(`<section>${html}`, { content: 'section' }).match(/w\d+/g)).toEqual(html.match(/w\d+/g));
  });
  fc.assert(keepsWords, { seed: 1, numRuns: 1000 });
});

test('sections begin at headings and at definitions with an id', () => {
  const html = `Intro<section id=tides><h2>The <i>tides</i></h2><p>a</p>
    <dl><dt id=ebb>ebb()<dd>b<dl><dt><a name=low></a>low<dd>c</dl><dt>flow()<dd>d</dl></section><h3>End</h3>`;
  expect(sectionsOf(contentOf(html), PAGE_URL)).toEqual([
    { level: 0, heading: '', blocks: ['Intro'] },
    { level: 2, heading: 'The tides', anchor: 'tides', blocks: ['## The *tides*', 'a'] },
    { level: 3, heading: 'ebb()', anchor: 'ebb', blocks: ['### ebb()', 'b'] },
    { level: 4, heading: 'low', anchor: 'low', blocks: ['#### low', 'c', 'flow()', 'd'] },
    { level: 3, heading: 'End', blocks: ['### End'] },
  ]);
});

test('a heading has the id of a box that holds little else', () => {
  const html = '<section id=ebb><a href=/src>source</a><h4>ebb()</h4></section><p>a</p>';
  expect(sectionsOf(contentOf(html), PAGE_URL)?.at(-1)?.anchor).toBe('ebb');
});

test('a Markdown file is cut at its headings, and not inside its code', () => {
  expect(sectionsOf(contentOf('a\r\nb\n\n# C\n```sh\n# d\n\ne\n```\nf', 'text/markdown'), PAGE_URL)).toEqual([
    { level: 0, heading: '', blocks: ['a\nb'] },
    { level: 1, heading: 'C', blocks: ['# C', '```sh\n# d\n\ne\n```', 'f'] },
  ]);
});

test('text has a line for each block, and the parts that React streams', () => {
  const html = '<title>T</title><p>a\n <b>b</b><pre>c\nd</pre><p hidden>e</p><div hidden id="S:0">f</div>';
  expect(contentOf(html).text).toBe('a b\nc\nd\nf');
});
