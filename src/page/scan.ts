import { decodeHTML } from 'entities/decode';
import { type Tag, TagScanner } from './tag-scanner.js';

/** What the crawl needs of a page. URLs are as written. */
export interface ScannedPage {
  base?: string;
  links: string[];
  images: string[];
  title?: string;
  description?: string;
  canonical?: string;
  /** Each `meta` with a name, both in lower case, as `[name, content]`. */
  directives: [string, string][];
}

export const LINK_TAGS = ['a', 'area', 'frame', 'iframe', 'base', 'meta', 'link', 'title'];
const linkScanner = new TagScanner(LINK_TAGS);
const imageScanner = new TagScanner([...LINK_TAGS, 'img', 'source']);

export function scanHtml(html: string, { images = false, isXml = false } = {}): ScannedPage {
  const page: ScannedPage = { links: [], images: [], directives: [] };
  (images ? imageScanner : linkScanner).scan(html, isXml, (tag) => readTag(tag, page));
  return page;
}

/** Where a tag links to, as written. */
export function linkOf(tag: Tag): string | undefined {
  switch (tag.name) {
    case 'a':
    case 'area':
      return tag.get('href') ?? (tag.isForeign ? tag.get('xlink:href') : undefined);
    case 'frame':
    case 'iframe':
      return tag.get('src');
    case 'link':
      return /(^|\s)next(\s|$)/i.test(tag.get('rel') ?? '') ? tag.get('href') : undefined;
    case 'meta':
      return tag.get('http-equiv')?.toLowerCase() === 'refresh' ? refreshUrl(tag.get('content') ?? '') : undefined;
    default:
      return undefined;
  }
}

function readTag(tag: Tag, page: ScannedPage): void {
  add(page.links, linkOf(tag));
  switch (tag.name) {
    case 'img':
    case 'source':
      if (tag.name === 'img') add(page.images, tag.get('src'));
      for (const url of srcsetUrls(tag.get('srcset') ?? '')) page.images.push(url);
      break;
    case 'base':
      page.base ??= tag.get('href');
      break;
    case 'link':
      if (/(^|\s)canonical(\s|$)/i.test(tag.get('rel') ?? '')) page.canonical ??= tag.get('href');
      break;
    case 'meta':
      readMeta(tag, page);
      break;
    case 'title':
      if (!tag.isForeign) page.title ??= decodeHTML(tag.rawText ?? '');
  }
}

function add(list: string[], url: string | undefined): void {
  if (url !== undefined) list.push(url);
}

function readMeta(tag: Tag, page: ScannedPage): void {
  const name = tag.get('name')?.trim().toLowerCase();
  const content = tag.get('content') ?? '';
  if (name === 'description') page.description ??= content;
  else if (name) page.directives.push([name, content.toLowerCase()]);
}

/** The target of `<meta http-equiv=refresh>` or of a `Refresh` header. */
export function refreshUrl(content: string): string | undefined {
  const target = /^\s*[\d.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.*)/is.exec(content)?.[1];
  if (!target) return undefined;
  const [mark = ''] = target;
  return mark === '"' || mark === "'" ? target.split(mark, 2)[1] : target;
}

/** A URL runs to the next space, and may hold commas. Its descriptors run to the next comma. */
export function srcsetUrls(srcset: string): string[] {
  return [...srcset.matchAll(/([^\s,](?:\S*[^\s,])?)(?:,+|\s[^,]*|$)/g)].flatMap((match) => match[1] ?? []);
}
