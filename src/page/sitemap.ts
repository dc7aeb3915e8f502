import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { messageOf } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Outlinks, Reading } from '../model/reading.js';
import { hostOf } from '../model/url.js';
import { paramDropper } from '../policy/drop-params.js';
import { ResponseContent } from './content.js';
import type { ParseOptions } from './examine.js';
import { LinkResolver } from './links.js';
import { parseMarkup } from './parser.js';

/** The elements whose text is a URL, each after its parent. The `loc` of an image or a video is not a page. */
const PAGE_PATHS = new Set(['url loc', 'urlset loc', 'item link']);
const SITEMAP_PATHS = new Set(['sitemap loc', 'sitemapindex loc']);

/** A list that was saved from a spreadsheet may have quotes, and more columns after a tab. */
const LISTED_URL = /^[ \t]*"?(https?:\/\/[^\t\r\n"]+)/gim;

type SitemapOptions = Pick<ParseOptions, 'dropParams' | 'keepsRoutes'>;
type AddUrl = (location: string, isSitemap: boolean) => void;

/** Reads an XML sitemap or index, an RSS or Atom feed, or a plain list, gzipped or not. */
export async function readSitemap(url: string, body: Buffer, options: SitemapOptions): Promise<Reading> {
  const isGzip = body[0] === 0x1f && body[1] === 0x8b;
  try {
    const bytes = isGzip ? await promisify(gunzip)(body, { maxOutputLength: LIMITS.sitemapBytes }) : body;
    return {
      facts: {},
      outlinks: urlsOf(new ResponseContent({ 'content-type': 'text/xml' }, bytes).html, url, options),
    };
  } catch (error) {
    const tooLarge = { reason: 'too-large', message: `Over ${LIMITS.sitemapBytes} bytes unpacked` };
    const damaged = { reason: 'encoding', message: messageOf(error), retry: true };
    return { facts: {}, failure: error instanceof RangeError ? tooLarge : damaged };
  }
}

function urlsOf(text: string, sitemapUrl: string, { dropParams, keepsRoutes }: SitemapOptions): Outlinks {
  const clean = paramDropper(dropParams);
  const resolver = new LinkResolver(sitemapUrl, undefined, 'utf-8', keepsRoutes);
  const links = new Set<string>();
  const sitemaps = new Set<string>();
  const ownHost = `${hostOf(sitemapUrl).replace(/^www\./, '')}/`;
  let surplus = 0;
  let characters = 0;
  function add(location: string, isSitemap: boolean): void {
    if (!location) return;
    if (links.size + sitemaps.size >= LIMITS.linksPerPage || characters > LIMITS.linkCharacters) {
      surplus++;
      return;
    }
    // Some sitemaps have relative URLs, and some leave out only the scheme.
    const lacksScheme = location.startsWith(ownHost, location.startsWith('www.') ? 'www.'.length : 0);
    const url = resolver.resolve(lacksScheme ? `//${location}` : location)?.slice(0, LIMITS.urlLength + 1);
    if (!url) return;
    characters += url.length;
    if (isSitemap) sitemaps.add(url);
    else links.add(clean(url));
  }
  if (/<[?\w]/.test(text)) readXml(text, add);
  else for (const [, location = ''] of text.matchAll(LISTED_URL)) add(location, false);
  return { links: [...links], sitemaps: [...sitemaps], surplus: surplus || undefined };
}

/** Goes by local names, so any namespace prefix will do. */
function readXml(xml: string, add: AddUrl): void {
  const open: { name: string; text: string }[] = [];
  parseMarkup(
    xml,
    {
      onopentag(qualifiedName, { href, rel = 'alternate' }) {
        const name = qualifiedName.slice(qualifiedName.indexOf(':') + 1).toLowerCase();
        if (name === 'link' && href && rel === 'alternate' && open.at(-1)?.name === 'entry') add(href.trim(), false);
        open.push({ name, text: '' });
      },
      ontext(text) {
        const element = open.at(-1);
        if (element?.name === 'loc' || element?.name === 'link') element.text += text;
      },
      onclosetag() {
        const element = open.pop();
        if (!element?.text) return;
        const path = `${open.at(-1)?.name} ${element.name}`;
        if (PAGE_PATHS.has(path) || SITEMAP_PATHS.has(path)) add(element.text.trim(), SITEMAP_PATHS.has(path));
      },
    },
    // Some sitemaps never close their entries.
    { isXml: true, deepest: 2 * LIMITS.linksPerPage },
  );
}
