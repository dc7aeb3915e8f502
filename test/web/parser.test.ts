import { load } from 'cheerio';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ResponseContent } from '../../src/page/content.js';
import { loadDom, releaseDom } from '../../src/page/dom.js';
import { LinkResolver } from '../../src/page/links.js';
import { parseMarkup } from '../../src/page/parser.js';
import { scanHtml } from '../../src/page/scan.js';
import { TagScanner } from '../../src/page/tag-scanner.js';
import { times } from '../support/site.js';

const SEEDED = { seed: 20_270_104, numRuns: Number(process.env.PROPERTY_RUNS ?? 2000) };

const PIECES =
  `<area href=1>|<area href="2">|<AREA HREF='3'|<area href=4 href=5>|<area/href=6>|<area hrefx=7 href>|<area href = 9 
|<area href="8&amp;&copy=">|<area title="<area href=10>">|<area|href=11|<iframe>|</iframe>|<script>|</script>|</script |<script/>
|<style>|</style>|</styles>|<textarea>|</textarea>|<title>|</TITLE>|<xmp>|</xmp>|<noscript>|<noembed>|</noembed>|<plaintext>
|<!--|-->|--!>|<!-->|-|<!x|<?|</|<![CDATA[|]]>|<span |<span>|</span |<div>|<svg/>|>|<|"|'|=|/| |text|&lt;|&amp`.split(
    /\n?\|/,
  );
const brokenHtml = fc.array(fc.constantFrom(...PIECES), { maxLength: 14, size: 'max' }).map((all) => all.join(''));

const dom = (html: string, type = 'text/html') =>
  loadDom(new ResponseContent({ 'content-type': type }, Buffer.from(html)), 'http://a.test/');

test("the scanner and the parser find in broken HTML what the standard's parser, parse5, finds", () => {
  const everyTag = new TagScanner();
  fc.assert(
    fc.property(brokenHtml, (broken) => {
      const html = `<body>${broken} `;
      const $ = load(html, { scriptingEnabled: false });
      const standard = [...$('body *')].map(({ name, attribs }) => [name, attribs.href]);
      const scanned = [];
      everyTag.scan(html, false, (tag) => scanned.push([tag.name, tag.get('href')]));
      const parsed = [];
      const pieces = [];
      parseMarkup(html, {
        onopentag: (name, { href }) => parsed.push([name, href]),
        ontext: (piece) => pieces.push(piece),
        onclosetag() {},
      });
      expect([scanned.slice(1), parsed.slice(1), pieces.join('')]).toEqual([standard, standard, $('body').text()]);
      expect(scanHtml(html).links).toEqual(standard.flatMap(([name, href]) => (name === 'area' ? (href ?? []) : [])));
    }),
    SEEDED,
  );
});

test.each([
  '<body><p>a<p>b<ul><li>c<li>d</ul><dl><dt>e<dd>f</dl></p></br><!--g-->',
  '<body><table><tbody><tr><td>a<th>b<tr><td>c</table><select><option>d<option>e</select>',
  '<body><table> <tr><td>a</td></tr> <tr><td>b<tfoot><tr><td>c</table>',
  '<body><svg><title>a</title><g/><![CDATA[<b>]]><foreignObject><p>c</p></foreignObject></svg><form><form>d</form>',
])('$ has the elements and text that a browser has for %s', (html) => {
  const outline = ($) =>
    [...$('body *')].map((node) => `${node.parent.name} ${node.name} ${$(node).text()}`.toLowerCase());
  expect(outline(dom(html))).toEqual(outline(load(html)));
});

test('$ keeps the case, the CDATA and the empty elements of XML', () => {
  const $ = dom('<?xml version="1.0"?><Feed><link/><Item Id="a&amp;b"><![CDATA[<b>]]> &lt;</Item></Feed>', 'text/xml');
  expect([$('Feed > Item').attr('Id'), $('Item').text()]).toEqual(['a&b', '<b> <']);
});

test('a $ that is kept past its hook still works', () => {
  const content = new ResponseContent({}, Buffer.from('<html><body><a href=x>link</a>'));
  const $ = loadDom(content, 'http://a.test/');
  releaseDom($, content);
  $('a').text('edited');
  expect([$('a').prop('href'), $.text()]).toEqual(['http://a.test/x', 'edited']);
});

test('unclosed tags that a browser would copy millions of times are read as they are written', () => {
  const $ = dom(`${times(5000, (i) => `<div><b id=${i}></div>`).join('')}<p>last`);
  expect([$('b').length, $('p').text()]).toEqual([5000, 'last']);
});

test('links under a long base are bounded in size, and the rest are counted', () => {
  const resolver = new LinkResolver('http://a.test/', `/${'a'.repeat(8000)}/`, 'utf-8');
  const { links, surplus } = resolver.resolveAll(times(99_000, String), (url) => url);
  expect([links.length < 2100, links.length + Number(surplus)]).toEqual([true, 99_000]);
});

test.each(['<a ', 'a ', '<', '</', '<!--', '<b x="', '<script><!--<script>', '<svg><![CDATA[', '</i>', '<i>'])(
  'a megabyte of %s loses no link before it',
  (piece) => {
    const html = `<a href=first><p ${piece.repeat(1e6 / piece.length)}`;
    expect(scanHtml(html).links[0]).toBe('first');
    let open = 0;
    parseMarkup(html, { onopentag: () => open++, ontext() {}, onclosetag: () => open-- });
    expect(open).toBe(0);
  },
);
