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
    body: ['background'],
    table: ['background'],
    td: ['background'],
    th: ['background'],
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

const everyTag = new TagScanner();

export function forEachTag({ html, mediaType }: ResponseContent, visit: (tag: Tag) => void): void {
  everyTag.scan(html, mediaType.essence === 'application/xhtml+xml', visit);
}

/** What a browser loads for a page or a style sheet, as written. Other types have no assets. */
export function assetsOf(content: ResponseContent): string[] {
  if (!content.isHtml) return content.mediaType.essence === 'text/css' ? cssUrls(content.html).filter(isFile) : [];
  const assets: string[] = [];
  const templateEnd = /<\/template|$/gi;
  let inertUntil = 0;
  forEachTag(content, (tag) => {
    if (tag.end < inertUntil) return;
    for (const href of assetsOfTag(tag)) assets.push(href);
    if (tag.name !== 'template' || tag.get('shadowrootmode') !== undefined) return;
    templateEnd.lastIndex = tag.end;
    inertUntil = (templateEnd.exec(content.html)?.index ?? 0) + 1;
  });
  return assets;
}

export function assetsOfTag(tag: Tag): string[] {
  const style = tag.name === 'style' ? tag.rawText : tag.get('style');
  const attributes = URL_ATTRIBUTES.get(tag.name);
  if (!attributes && !style) return [];
  const [condition, wanted] = CONDITIONS.get(tag.name) ?? [];
  const isLoaded = !condition || wanted?.test(tag.get(condition) ?? '');
  const named = (isLoaded && attributes ? attributes : []).flatMap((name) => {
    const value = tag.get(name) ?? '';
    return name.endsWith('srcset') ? srcsetUrls(value) : value;
  });
  return named.concat(cssUrls(style ?? '')).filter(isFile);
}

/** An empty URL loads nothing, and a bare fragment names a part of the page, such as a gradient. */
const isFile = (href: string): boolean => !/^\s*(?:#|data:|$)/i.test(href);
