import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Reading } from '../model/reading.js';
import { normalizeUrl } from '../model/url.js';
import { ShallowParser } from './shallow-parser.js';

const CHUNK_BYTES = 256 * 1024;

/** Reads an XML sitemap or index, or a plain list, gzipped or not, a piece at a time. */
export async function readSitemap(url: string, body: Buffer, clean: (url: string) => string): Promise<Reading> {
  const links = new Set<string>();
  const sitemaps = new Set<string>();
  let surplus = 0;
  function add(location: string, isSitemap: boolean): void {
    const found = location.trim() && normalizeUrl(location, url);
    if (!found) return;
    if (links.size + sitemaps.size >= LIMITS.linksPerPage) surplus++;
    else if (isSitemap) sitemaps.add(found);
    else links.add(clean(found));
  }

  const isGzip = body[0] === 0x1f && body[1] === 0x8b;
  const pieces = isGzip ? createGunzip({ chunkSize: CHUNK_BYTES }).end(body) : Readable.from(slices(body));
  const decoder = new TextDecoder();
  let reader: Reader | undefined;
  let bytes = 0;
  try {
    for await (const piece of pieces) {
      bytes += piece.length;
      if (bytes > LIMITS.sitemapBytes) {
        return { facts: {}, failure: { reason: 'too-large', message: `Over ${LIMITS.sitemapBytes} bytes unpacked` } };
      }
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

type Add = (location: string, isSitemap: boolean) => void;

interface Reader {
  write(text: string): void;
  end(): void;
}

function* slices(body: Buffer): Generator<Buffer> {
  for (let start = 0; start < body.length; start += CHUNK_BYTES) yield body.subarray(start, start + CHUNK_BYTES);
}

/** Goes by local names, so any namespace prefix will do. The `loc` of an image or a video is not a page. */
function xmlReader(add: Add): Reader {
  const open: string[] = [];
  let text = '';
  return new ShallowParser(
    {
      onopentagname(name) {
        open.push(name.slice(name.indexOf(':') + 1));
        text = '';
      },
      ontext(piece) {
        if (open.at(-1) === 'loc') text += piece;
      },
      onclosetag() {
        const name = open.pop();
        const parent = open.at(-1);
        if (name === 'loc' && (parent === 'url' || parent === 'sitemap')) add(text, parent === 'sitemap');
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
    for (const line of lines) if (/^\s*https?:\/\//i.test(line)) add(line, false);
  }
  return { write, end: () => write('\n') };
}
