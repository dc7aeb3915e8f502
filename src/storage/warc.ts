import { randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { HeaderMap } from '../model/reply.js';

export interface StoredResponse {
  url: string;
  status: number;
  headers: HeaderMap;
  body: Buffer;
}

const BLANK_LINE = '\r\n\r\n';

/** The body is stored decoded, so the headers of its transport would be lies. Cookies are credentials. */
const NOT_STORED = new Set(['content-encoding', 'content-length', 'transfer-encoding', 'set-cookie', 'set-cookie2']);

/** A WARC 1.1 response record, as a gzip member of its own, so that it can be read by its offset. */
export function packResponse({ url, status, headers, body }: StoredResponse, bodyHash: string): Buffer {
  let http = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n`;
  for (const [name, values] of Object.entries(headers)) {
    if (NOT_STORED.has(name) || name.startsWith(':')) continue;
    for (const value of [values ?? []].flat()) http += `${`${name}: ${value}`.replace(/[\r\n]/g, ' ')}\r\n`;
  }
  http += `content-length: ${body.length}${BLANK_LINE}`;
  const head = [
    'WARC/1.1',
    'WARC-Type: response',
    `WARC-Record-ID: <urn:uuid:${randomUUID()}>`,
    `WARC-Date: ${new Date().toISOString()}`,
    `WARC-Target-URI: ${url}`,
    `WARC-Payload-Digest: ${bodyHash}`,
    'Content-Type: application/http; msgtype=response',
    `Content-Length: ${http.length + body.length}`,
  ].join('\r\n');
  const record = Buffer.concat([Buffer.from(head + BLANK_LINE + http, 'latin1'), body, Buffer.from(BLANK_LINE)]);
  // Level 1 takes half the time of the default, for a fifth more bytes.
  return gzipSync(record, { level: 1 });
}

export function unpackResponse(member: Buffer): { headers: HeaderMap; body: Buffer } {
  const record = gunzipSync(member);
  const httpStart = record.indexOf(BLANK_LINE) + BLANK_LINE.length;
  const httpEnd = record.indexOf(BLANK_LINE, httpStart);
  const headers = new Map<string, string | string[]>();
  for (const line of record.toString('latin1', httpStart, httpEnd).split('\r\n').slice(1)) {
    const name = line.slice(0, line.indexOf(':'));
    const value = line.slice(name.length + 2);
    const earlier = headers.get(name);
    headers.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  return {
    headers: Object.fromEntries(headers),
    body: record.subarray(httpEnd + BLANK_LINE.length, -BLANK_LINE.length),
  };
}
