import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { messageOf } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Reading } from '../model/reading.js';
import { hostOf, normalizeUrl } from '../model/url.js';
import { ShallowParser } from './shallow-parser.js';

const CHUNK_BYTES = 256 * 1024;

/** Reads an XML sitemap or index, an RSS or Atom feed, or a plain list, gzipped or not, a piece at a time. */
export async function readSitemap(url: string, body: Buffer, clean: (url: string) => string): Promise<Reading> {
  const links = new Set<string>();
  const sitemaps = new Set<string>();
  let surplus = 0;
  let characters = 0;
  function add(location: string, isSitemap: boolean): void {
    if (links.size + sitemaps.size >= LIMITS.linksPerPage || characters > LIMITS.linkCharacters) {
      surplus++;
      return;
    }
    const found = resolve(location.trim(), url)?.slice(0, LIMITS.urlLength + 1);
    if (!found) return;
    characters += found.length;
    if (isSitemap) sitemaps.add(found);
    else links.add(clean(found));
  }

  const isGzip = body[0] === 0x1f && body[1] === 0x8b;
  const pieces = isGzip ? createGunzip({ chunkSize: CHUNK_BYTES }).end(body) : Readable.from(slices(body));
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let reader: Reader | undefined;
  let bytes = 0;
  try {
    for await (const piece of pieces) {
      bytes += piece.length;
      if (bytes > LIMITS.sitemapBytes) {
        return { facts: {}, failure: { reason: 'too-large', message: `Over ${LIMITS.sitemapBytes} bytes unpacked` } };
      }
      decoder ??= new TextDecoder(getEncoding(piece, { defaultEncoding: 'UTF-8' }));
      const text = decoder.decode(piece, { stream: true });
      if (text.trim()) reader ??= /<[?\w]/.test(text) ? xmlReader(add) : listReader(add);
      reader?.write(text);
    }
  } catch (error) {
    return { facts: {}, failure: { reason: 'encoding', message: messageOf(error), retry: true } };
  }
  reader?.end();
  return { facts: {}, outlinks: { links: [...links], sitemaps: [...sitemaps], surplus: surplus || undefined } };
}

/** Some sitemaps have relative URLs, and some leave out only the scheme. */
function resolve(location: string, sitemapUrl: string): string | undefined {
  const lacksScheme = location.replace(/^www\./, '').startsWith(`${hostOf(sitemapUrl).replace(/^www\./, '')}/`);
  return location ? normalizeUrl(lacksScheme ? `//${location}` : location, sitemapUrl) : undefined;
}

type Add = (location: string, isSitemap: boolean) => void;

interface Reader {
  write(text: string): void;
  end(): void;
}

function* slices(body: Buffer): Generator<Buffer> {
  for (let start = 0; start < body.length; start += CHUNK_BYTES) yield body.subarray(start, start + CHUNK_BYTES);
}

/** The elements whose text is a URL, each after its parent. The `loc` of an image or a video is not a page. */
const PAGE_PATHS = new Set(['url loc', 'urlset loc', 'item link']);
const SITEMAP_PATHS = new Set(['sitemap loc', 'sitemapindex loc']);

/** Goes by local names, so any namespace prefix will do. */
function xmlReader(add: Add): Reader {
  const open: { name: string; text: string }[] = [];
  return new ShallowParser(
    {
      onopentag(qualifiedName, { href, rel = 'alternate' }) {
        const name = qualifiedName.slice(qualifiedName.indexOf(':') + 1);
        if (name === 'link' && href && rel === 'alternate' && open.at(-1)?.name === 'entry') add(href, false);
        open.push({ name, text: '' });
      },
      ontext(piece) {
        const element = open.at(-1);
        if (element?.name === 'loc' || element?.name === 'link') element.text += piece;
      },
      onclosetag() {
        const element = open.pop();
        if (!element?.text) return;
        const path = `${open.at(-1)?.name} ${element.name}`;
        if (PAGE_PATHS.has(path) || SITEMAP_PATHS.has(path)) add(element.text, SITEMAP_PATHS.has(path));
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
}

function listReader(add: Add): Reader {
  let rest = '';
  function write(text: string): void {
    const lines = (rest + text).split(/[\r\n]+/);
    rest = lines.pop()?.slice(0, LIMITS.urlLength + 1) ?? '';
    for (const line of lines) {
      // A list that was saved from a spreadsheet may have quotes, and more columns after a tab.
      const [, location] = /^\s*"?(https?:\/\/[^\t"]+)/i.exec(line) ?? [];
      if (location) add(location, false);
    }
  }
  return { write, end: () => write('\n') };
}
