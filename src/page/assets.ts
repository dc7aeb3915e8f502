import type { ResponseContent } from './content.js';
import { cssUrls } from './css.js';
import { srcsetUrls } from './scan.js';
import { type Tag, TagScanner } from './tag-scanner.js';

const SVG_LINK = ['href', 'xlink:href'];

/** By element, the attributes whose URL a browser loads. */
const URL_ATTRIBUTES = new Map(
  Object.entries({
    img: ['src', 'srcset'],
    source: ['src', 'srcset'],
    video: ['src', 'poster'],
    audio: ['src'],
    track: ['src'],
    embed: ['src'],
    object: ['data'],
    input: ['src'],
    script: ['src'],
    link: ['href', 'imagesrcset'],
    image: SVG_LINK,
    use: SVG_LINK,
    feimage: SVG_LINK,
  }),
);

/** Some of those elements load nothing unless another attribute says so. */
const CONDITIONS = new Map<string, [attribute: string, value: RegExp]>([
  ['input', ['type', /^image$/i]],
  ['script', ['type', /^\s*(?:module|(?:text|application)\/(?:x-)?(?:java|ecma|j)script[\d.]*)?\s*$/i]],
  ['link', ['rel', /(?:^|\s)(?:stylesheet|manifest|(?:module)?preload|(?:mask-)?icon|apple-touch-[\w-]+)(?:\s|$)/i]],
]);

const WITH_BACKGROUND = /^(?:body|table|t[rdh])$/;

const scanner = new TagScanner([...URL_ATTRIBUTES.keys(), 'style', 'template'], /style\s*=|background\s*=/);

/** What a browser loads for a page or a style sheet, as written. Other types have no assets. */
export function assetsOf(content: ResponseContent): string[] {
  const assets: string[] = [];
  forEachAsset(content, (href) => assets.push(href));
  return assets;
}

export function forEachAsset(content: ResponseContent, visit: (href: string, tag?: Tag) => void): void {
  if (content.mediaType.essence === 'text/css') for (const href of cssUrls(content.html).filter(isFile)) visit(href);
  if (!content.isHtml) return;
  const templateEnd = /<\/template|$/gi;
  let inertUntil = 0;
  scanner.scan(content.html, content.isXhtml, (tag) => {
    if (tag.end < inertUntil) return;
    for (const href of assetsOfTag(tag)) visit(href, tag);
    if (tag.name !== 'template' || tag.get('shadowrootmode') !== undefined) return;
    templateEnd.lastIndex = tag.end;
    inertUntil = (templateEnd.exec(content.html)?.index ?? 0) + 1;
  });
}

function assetsOfTag(tag: Tag): string[] {
  const style = tag.name === 'style' ? tag.rawText : tag.get('style');
  const attributes = URL_ATTRIBUTES.get(tag.name) ?? (WITH_BACKGROUND.test(tag.name) ? ['background'] : []);
  const [condition, wanted] = CONDITIONS.get(tag.name) ?? [];
  const isLoaded = !condition || wanted?.test(tag.get(condition) ?? '');
  const named = (isLoaded ? attributes : []).flatMap((name) => {
    const value = tag.get(name) ?? '';
    return name.endsWith('srcset') ? srcsetUrls(value) : value;
  });
  return named.concat(cssUrls(style ?? '')).filter(isFile);
}

/** An empty URL loads nothing, and a bare fragment names a part of the page, such as a gradient. */
const isFile = (href: string): boolean => !/^\s*(?:#|data:|$)/i.test(href);
