import { readdirSync } from 'node:fs';
import { Writable } from 'node:stream';
import { DamagedCrawlError } from '../../src/model/errors.js';
import { exportCrawl } from '../../src/results/export/export.js';
import type { CrawlSource, Entry } from '../../src/results/source.js';
import { packResponse, sha256Of } from '../../src/storage/warc.js';

export const SITE = 'https://orchard.example';

export interface MadePage {
  body?: string | Buffer;
  type?: string;
  role?: string;
  before?: { body?: string; title?: string; data?: unknown[] };
  [resultField: string]: unknown;
}

/** A crawl that holds just these pages, by path, three to a batch. Each body is a WARC file of its own, in `blobs`. */
export function crawlOf(pages: Record<string, string | MadePage>, status = {}) {
  const blobs = new Map<string, Buffer>();
  function store(blob: string, url: string, body: string | Buffer | undefined, type = 'text/html') {
    if (body === undefined) return undefined;
    const member = packResponse({ url, status: 200, headers: { 'content-type': type }, body: Buffer.from(body) }, '');
    blobs.set(blob, member);
    return { blob, offset: 0, length: member.length };
  }
  const entries = Object.entries(pages).map(([path, page]) => {
    const {
      body,
      type = 'text/html',
      role,
      before,
      ...fields
    }: MadePage = typeof page === 'string' ? { body: page } : page;
    const url = SITE + path;
    const result = {
      ...{ state: 'fetched', status: 200, attempts: 1, requested: true, startedAt: 1e12, contentType: type },
      ...(body && { bytes: body.length, bodyHash: sha256Of(body), warc: store(`${path}.warc`, url, body, type) }),
      before: before && { ...before, warc: store(`${path}.before.warc`, url, before.body) },
      ...fields,
    };
    return { request: { url, depth: path === '/' ? 0 : 1, seed: `${SITE}/`, role }, result } as Entry;
  });
  const source: CrawlSource = {
    status: async () => ({ state: 'finished', reason: 'complete', options: {}, leftOut: {}, ...status }) as never,
    async batch(cursor = '0') {
      const end = Number(cursor) + 3;
      return { entries: entries.slice(Number(cursor), end), next: end < entries.length ? String(end) : undefined };
    },
    find: async (key) => entries.find(({ request }) => request.url === key),
    read: async (blob) => blobs.get(blob) ?? Promise.reject(new DamagedCrawlError([blob])),
  };
  return { ...source, blobs };
}

export async function exported(source: CrawlSource, options = {}) {
  const pieces: Buffer[] = [];
  const to = new Writable({ write: (piece, _, done) => done(void pieces.push(piece)) });
  await exportCrawl(source, { to, ...options });
  return String(Buffer.concat(pieces));
}

/** Without those whose name, or whose folder's, starts with a dot. */
export const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((file) => (file.isFile() ? `${file.parentPath}/${file.name}`.slice(folder.length + 1) : []))
    .filter((name) => !/(^|\/)\./.test(name))
    .map((name) => name.replace('orchard.example/', ''))
    .sort();

/** A PDF whose pages have these lines, each with its size of type and its distance from the line before. */
export function pdfOf(...pages: [text: string, size: number, gap: number][][]) {
  const contents = pages.map(
    (lines) =>
      `BT 72 720 Td ${lines.map(([text, size, gap]) => `/F ${size} Tf 0 -${gap} Td (${text}) Tj`).join(' ')} ET`,
  );
  return pdfWith(contents.map((content) => `<< /Length ${content.length} >>\nstream\n${content}\nendstream`));
}

/** It has no table of offsets, which readers rebuild. */
export function pdfWith(streams: string[]) {
  const font = '<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${streams.length} /Kids [${streams.map((_, i) => `${3 + 2 * i} 0 R`).join(' ')}] >>`,
    ...streams.flatMap((stream, i) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources ${font} /Contents ${4 + 2 * i} 0 R >>`,
      stream,
    ]),
  ];
  const body = objects.map((object, i) => `${i + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`, 'latin1');
}
