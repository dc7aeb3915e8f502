import { hash, randomUUID } from 'node:crypto';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { CrawlStatus } from '../../model/status.js';
import { hostOf, pathAndQueryOf } from '../../model/url.js';
import { VERSION } from '../../model/version.js';
import { withMembers } from '../stored-page.js';
import type { Selection } from './select.js';

/** So many bytes of a stored response always unpack to more than its id and date. */
const HEAD_BYTES = 1024;

type Fields = Record<string, string | undefined>;

/** Each record is a gzip member of its own, as indexers need it. The responses are copied as they are stored. */
export async function* warcMembers({ source, batches, totals }: Selection): AsyncGenerator<Buffer> {
  const { options } = await source.status();
  const userAgent = agentOf(options);
  const info = {
    software: `Ripplecrawl/${VERSION}`,
    format: 'WARC File Format 1.1',
    robots: options.ignoreRobots ? 'ignore' : 'obey',
    'http-header-user-agent': userAgent,
  };
  yield toMember('warcinfo', { 'WARC-Date': new Date().toISOString() }, 'application/warc-fields', toLines(info));
  for await (const entries of batches) {
    for await (const [{ request }, response] of withMembers(source, entries)) {
      if (!response) continue;
      yield Buffer.concat([response, requestMember(request, response, userAgent)]);
      totals.written++;
    }
  }
}

/** A `--header` may have replaced the agent, and its value is a secret. */
function agentOf({ userAgent, headers = {} }: CrawlStatus['options']): string | undefined {
  return Object.keys(headers).some((name) => name.toLowerCase() === 'user-agent') ? undefined : userAgent;
}

/** It has none of the user's headers, no cookies and no body: any of them may hold credentials. */
function requestMember({ url, method = 'GET', headers }: QueuedUrl, response: Buffer, userAgent?: string): Buffer {
  const head = gunzipSync(response.subarray(0, HEAD_BYTES), { finishFlush: constants.Z_SYNC_FLUSH }).toString('latin1');
  const fields = {
    'WARC-Date': /^WARC-Date: (.*)/m.exec(head)?.[1],
    'WARC-Target-URI': url,
    'WARC-Concurrent-To': /^WARC-Record-ID: (.*)/m.exec(head)?.[1],
  };
  const sent = { host: hostOf(url), 'user-agent': headers?.['user-agent'] ? undefined : userAgent };
  const block = `${method} ${pathAndQueryOf(url)} HTTP/1.1\r\n${toLines(sent)}\r\n`;
  return toMember('request', fields, 'application/http; msgtype=request', block);
}

function toMember(type: string, fields: Fields, contentType: string, block: string): Buffer {
  const head = toLines({
    'WARC-Type': type,
    'WARC-Record-ID': `<urn:uuid:${randomUUID()}>`,
    ...fields,
    'WARC-Block-Digest': `sha256:${hash('sha256', block)}`,
    'Content-Type': contentType,
    'Content-Length': String(Buffer.byteLength(block)),
  });
  return gzipSync(`WARC/1.1\r\n${head}\r\n${block}\r\n\r\n`, { level: 1, memLevel: 4, chunkSize: 1024 });
}

const toLines = (fields: Fields): string =>
  Object.entries(fields)
    .map(([name, value]) => (value === undefined ? '' : `${name}: ${value}\r\n`))
    .join('');
