import { hash, randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { brotliDecompressSync, constants, gunzipSync, gzipSync } from 'node:zlib';
import { headerOf, valuesOf } from '../model/headers.js';
import type { HeaderMap } from '../model/reply.js';

export interface StoredResponse {
  url: string;
  status: number;
  headers: HeaderMap;
  body: Buffer;
  /** The same body as the server compressed it, by the `Content-Encoding` in `headers`. */
  compressed?: Buffer;
}

/** Those that are `undefined` are left out. */
export type WarcFields = Record<string, string | undefined>;

const BLANK_LINE = '\r\n\r\n';
const RECORD_END = Buffer.from(BLANK_LINE);

/** These tell how the body travelled, and not how it is stored. Cookies are credentials. */
const NOT_STORED = new Set(['content-encoding', 'content-length', 'transfer-encoding', 'set-cookie', 'set-cookie2']);

/** A body that came in one of these codings is stored as it came, which saves compressing it a second time. */
const DECODERS = new Map([
  ['gzip', gunzip],
  ['br', brotliDecompressSync],
]);
/** Below this size, it saves more to compress the headers together with the body. */
const KEPT_FROM_BYTES = 1024;
const COMPRESSED_TYPES = /^(image\/(jpeg|png|gif|webp|avif)|video\/|font\/woff|application\/(x-)?g?zip)/;

export const sha256Of = (bytes: Buffer | string): string => `sha256:${hash('sha256', bytes)}`;

export function toFieldLines(fields: WarcFields): string {
  let lines = '';
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) lines += `${name}: ${value}\r\n`;
  return lines;
}

/**
 * A WARC 1.1 record, as a gzip member of its own, so that it can be read by its offset. Level 1 takes half the time of
 * gzip's default, for a fifth more bytes.
 */
export function packRecord(type: string, fields: WarcFields, contentType: string, block: Buffer[], level = 1): Buffer {
  const length = block.reduce((total, piece) => total + piece.length, 0);
  const head = toFieldLines({
    'WARC-Type': type,
    'WARC-Record-ID': `<urn:uuid:${randomUUID()}>`,
    ...fields,
    'Content-Type': contentType,
    'Content-Length': String(length),
  });
  const record = Buffer.concat([Buffer.from(`WARC/1.1\r\n${head}\r\n`), ...block, RECORD_END]);
  return gzipSync(record, { level, chunkSize: (level === 0 ? record.length : record.length >> 2) + 1024 });
}

const oneLine = (text: string): string => text.replace(/[\r\n]/g, ' ');

export function packResponse({ url, status, headers, body, compressed }: StoredResponse, bodyHash: string): Buffer {
  const coding = String(headers['content-encoding']);
  const kept = DECODERS.has(coding) && compressed && compressed.length >= KEPT_FROM_BYTES ? compressed : undefined;
  const payload = kept ?? body;
  let http = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n`;
  for (const [name, values] of Object.entries(headers)) {
    if (NOT_STORED.has(name) || name.startsWith(':')) continue;
    for (const value of valuesOf(values)) http += `${oneLine(name)}: ${oneLine(String(value))}\r\n`;
  }
  http += `${toFieldLines({ 'content-encoding': kept && coding, 'content-length': String(payload.length) })}\r\n`;
  const fields = {
    'WARC-Date': new Date().toISOString(),
    'WARC-Target-URI': url,
    'WARC-Payload-Digest': kept ? sha256Of(kept) : bodyHash,
  };
  const isCompressed = kept || COMPRESSED_TYPES.test(headerOf(headers, 'content-type') ?? '');
  const block = [Buffer.from(http, 'latin1'), payload];
  return packRecord('response', fields, 'application/http; msgtype=response', block, isCompressed ? 0 : 1);
}

/** The body is decoded, and the headers describe it so. */
export function unpackResponse(member: Buffer): { headers: HeaderMap; body: Buffer } {
  const record = gunzip(member);
  const httpStart = record.indexOf(BLANK_LINE) + BLANK_LINE.length;
  const httpEnd = record.indexOf(BLANK_LINE, httpStart);
  const headers = new Map<string, string | string[]>();
  for (const line of record.toString('latin1', httpStart, httpEnd).split('\r\n').slice(1)) {
    const name = line.slice(0, line.indexOf(':'));
    const value = line.slice(name.length + 2);
    const earlier = headers.get(name);
    headers.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  const payload = record.subarray(httpEnd + BLANK_LINE.length, -BLANK_LINE.length);
  const body = DECODERS.get(String(headers.get('content-encoding')))?.(payload) ?? payload;
  headers.delete('content-encoding');
  headers.set('content-length', String(body.length));
  return { headers: Object.fromEntries(headers), body };
}

/** gzip ends with the size of its content, and with that as a hint most bodies are unpacked in one piece. */
function gunzip(bytes: Buffer): Buffer {
  const size = bytes.length >= 4 ? bytes.readUInt32LE(bytes.length - 4) : 0;
  return gunzipSync(bytes, { chunkSize: Math.min(size, bytes.length * 30) + constants.Z_MIN_CHUNK });
}
