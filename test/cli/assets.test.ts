import { expect, test } from 'vitest';
import { assetsOf } from '../../src/page/assets.js';
import { ResponseContent } from '../../src/page/content.js';

const assetsIn = (source: string, type = 'text/html') =>
  assetsOf(new ResponseContent({ 'content-type': type }, Buffer.from(source)));

test.each([
  ['<link rel="Alternate StyleSheet" href=a><link rel="shortcut icon" href=b><link rel=manifest href=c>', 'a b c'],
  ['<link rel=preconnect href=a><link rel=canonical href=b><link href=c>', ''],
  ['<link rel=preload as=image imagesrcset="a 1x, b 2x">', 'a b'],
  ['<script src=a></script><script type=module src=b></script><script type=text/plain src=c></script>', 'a b'],
  ['<picture><source srcset="a,1.png 1x,b 2x"><img src="c?x=1&amp;y=2"></picture>', 'a,1.png b c?x=1&y=2'],
  ['<video src=a poster=b><track src=c></video><audio src=d></audio><embed src=e><object data=f>', 'a b c d e f'],
  ['<input type=image src=a><input src=b><body background=c>', 'a c'],
  ['<svg><use href="a#icon"/><use href="#own"/><image xlink:href="b"/></svg>', 'a#icon b'],
  ['<p style="background: url(&quot;a&quot;)"><style>@import "b";</style>', 'a b'],
  ['<img src=""><img src="data:,x"><!-- <img src=a> --><script>"<img src=b>"</script>', ''],
  ['<template><img src="{{a}}"></template><img src=b><template shadowrootmode=open><img src=c></template>', 'b c'],
])('the page %s loads %j', (html, expected) => {
  expect(assetsIn(html).join(' ')).toBe(expected);
});

test.each([
  [`@import "a"; @IMPORT url(b) screen; @import url( 'c' ) supports(background: url(no));`, 'a b c'],
  [`p { background: URL( a ), url("b)"), url('c') }`, 'a b) c'],
  [`p { background: image-set("a" 1x type("image/avif"), url(b) 2x); content: "no" }`, 'a b'],
  [`@font-face { src: local("no"), url(a) format("woff2") }`, 'a'],
  [`/* url(no) */ p::before { content: "url(no) /*" } p { background: url(a/*/b) }`, 'a/*/b'],
  [`@namespace svg url(no); @supports (mask: url(no)) { p { mask: url(a) } }`, 'a'],
  [String.raw`.it\'s { background: url(a\)b), url("\63 d"), myurl(no) }`, 'a)b cd'],
  [`p { fill: url(#no); background: url(), url("data:image/svg+xml,<a b='url(no)'/>") }`, ''],
])('the style sheet %s loads %j', (css, expected) => {
  expect(assetsIn(css, 'text/css').join(' ')).toBe(expected);
});

test('long and unclosed tokens are read to their end', () => {
  const long = 'x'.repeat(5e6);
  expect(assetsIn(`a{b:url("data:${long}"),url(a)} ${long} ${'/* ('.repeat(1e5)}`, 'text/css')).toEqual(['a']);
  expect(assetsIn(`<img src=a>${'<template>'.repeat(1e5)}`)).toEqual(['a']);
});
