import { constants, gunzipSync } from 'node:zlib';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { CrawlStatus } from '../../model/status.js';
import { hostOf, pathAndQueryOf } from '../../model/url.js';
import { VERSION } from '../../model/version.js';
import { packRecord, sha256Of, toFieldLines, type WarcFields } from '../../storage/warc.js';
import type { Selection } from './selection.js';

/** Each record is a gzip member of its own, as indexers need it. A response that is whole is copied as it is stored. */
export async function* warcMembers(selection: Selection): AsyncGenerator<Buffer> {
  const { options } = await selection.source.status();
  const userAgent = agentOf(options);
  const info = toFieldLines({
    software: `Ripplecrawl/${VERSION}`,
    format: 'WARC File Format 1.1',
    robots: options.ignoreRobots ? 'ignore' : 'obey',
    'http-header-user-agent': userAgent,
  });
  yield toMember('warcinfo', { 'WARC-Date': new Date().toISOString() }, 'application/warc-fields', info);
  for await (const { request, result, forms } of selection.pages([])) {
    if (!result?.warc || !forms.member) continue;
    const head = headOf(forms.member);
    if (head === undefined) {
      selection.damaged.add(result.warc.blob);
      continue;
    }
    selection.totals.written++;
    yield Buffer.concat([forms.member, requestMember(request, head, userAgent)]);
  }
}

/** The named fields of a record. All of it is unpacked, so that a damaged one is noticed. */
function headOf(member: Buffer): string | undefined {
  try {
    const record = gunzipSync(member, { chunkSize: 4 * member.length + constants.Z_MIN_CHUNK });
    return record.toString('latin1', 0, record.indexOf('\r\n\r\n'));
  } catch {
    return undefined;
  }
}

/** A `--header` may have replaced the agent, and its value is a secret. */
function agentOf({ userAgent, headers = {} }: CrawlStatus['options']): string | undefined {
  return Object.keys(headers).some((name) => name.toLowerCase() === 'user-agent') ? undefined : userAgent;
}

/** It has none of the user's headers, no cookies and no body: any of them may hold credentials. */
function requestMember({ url, method = 'GET', headers }: QueuedUrl, responseHead: string, userAgent?: string): Buffer {
  const id = /^WARC-Record-ID: (.*)/m.exec(responseHead)?.[1];
  const date = /^WARC-Date: (.*)/m.exec(responseHead)?.[1];
  const fields = { 'WARC-Date': date, 'WARC-Target-URI': url, 'WARC-Concurrent-To': id };
  const sent = { host: hostOf(url), 'user-agent': headers?.['user-agent'] ? undefined : userAgent };
  const block = `${method} ${pathAndQueryOf(url)} HTTP/1.1\r\n${toFieldLines(sent)}\r\n`;
  return toMember('request', fields, 'application/http; msgtype=request', block);
}

/** These records are too short to be worth compressing. */
const toMember = (type: string, fields: WarcFields, contentType: string, block: string): Buffer =>
  packRecord(type, { 'WARC-Block-Digest': sha256Of(block), ...fields }, contentType, [Buffer.from(block)], 0);
