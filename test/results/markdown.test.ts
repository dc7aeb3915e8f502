import { expect, test } from 'vitest';
import { ResponseContent } from '../../src/page/content.js';
import { markdownOf } from '../../src/page/markdown.js';

const convert = (html: string) =>
  markdownOf(new ResponseContent({ 'content-type': 'text/html' }, Buffer.from(html)), 'https://a.example/docs/page');

test.each([
  [
    'headings and lists',
    '<h2>A<a class=headerlink href=#a>¶</a></h2><ol start=3><li>b<ul><li>c</ul></ol>',
    '## A\n\n3. b\n   - c',
  ],
  [
    'absolute links',
    '<a href="../x#y"><code>x</code></a> <a href="javascript:go()">go</a> <img src=i.png alt=I>',
    '[`x`](https://a.example/x#y) go ![I](https://a.example/docs/i.png)',
  ],
  [
    'code blocks',
    '<div class=highlight-python><pre>if a &lt; b:\n    <b>go</b>()</pre></div>',
    '```python\nif a < b:\n    go()\n```',
  ],
  [
    'tables with spans',
    '<table><tr><th>a<th>b<tr><td colspan=2><p>c|d</p><p>e</table>',
    /\| a \| b \|\n\| --- \| --- \|\n\| c\\\|d<br>e \| +\|/,
  ],
  ['sections that are laid out as a list', '<ul><li><h2>A</h2><h3>B</h3>c</ul>', '## A\n\n### B\n\nc'],
  [
    'the marked main content alone',
    '<header>Logo</header><nav>Menu</nav><main>Text<div class=share><a href=/s>Share</a></div></main><footer>Legal</footer>',
    'Text',
  ],
  ['a link around emphasis around a block', '<a href=x><b><div>Hi</div></b></a>', '[**Hi**](https://a.example/docs/x)'],
  ['the text of a page with no main content', '<nav>Only this</nav>', 'Only this'],
  ["a site's markup as text", '<p>&lt;script&gt; *a*', '\\<script> \\*a\\*'],
  ['the text of a page that is nested without end', `${'<div>'.repeat(1_000_000)}Deep`, 'Deep'],
])('keeps %s', (_, html, markdown) => {
  expect(convert(html)).toEqual(typeof markdown === 'string' ? markdown : expect.stringMatching(markdown));
});
