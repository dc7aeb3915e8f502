import type { Content } from '../model/definition.js';
import type { PageRecord } from '../model/record.js';
import { ResponseContent } from '../page/content.js';
import { markdownOf } from '../page/markdown.js';
import type { ByteRange } from '../storage/ports.js';
import { unpackResponse } from '../storage/warc.js';
import { toRecord } from './record.js';
import type { CrawlSource, Entry } from './source.js';

/** A record with its content, which is empty if no body was stored. Only the record's own fields are enumerable. */
export interface StoredPage extends PageRecord, Content {
  /** Absolute, whether they were followed or not. */
  readonly links: readonly string[];
  /** The main content of an HTML page, or all of a plain text. Other types have none. */
  readonly markdown?: string;
}

/** `member` is the page's gzipped WARC record. It is unpacked when the content is first read. */
export function toStoredPage({ request, result }: Entry, member: Buffer | undefined): StoredPage {
  let unpacked: ResponseContent | undefined;
  function content(): ResponseContent {
    if (unpacked) return unpacked;
    const { headers, body } = member ? unpackResponse(member) : { headers: {}, body: Buffer.alloc(0) };
    unpacked = new ResponseContent(headers, body);
    return unpacked;
  }
  return Object.defineProperties(toRecord(request, result), {
    links: { value: result?.links ?? [] },
    headers: { get: () => content().headers },
    body: { get: () => content().body },
    html: { get: () => content().html },
    text: { get: () => content().text },
    markdown: { get: () => markdownOf(content(), request.url) },
    json: { value: () => content().json() },
  }) as StoredPage;
}

export const cut = (bytes: Buffer | undefined, range: ByteRange | undefined): Buffer | undefined =>
  range && bytes?.subarray(range.offset, range.offset + range.length);

/** Pairs a batch's entries with their WARC records. A WARC that several of them are in is read once, whole. */
export async function* withMembers(source: CrawlSource, entries: Entry[]): AsyncGenerator<[Entry, Buffer | undefined]> {
  const blobs = entries.flatMap(({ result }) => result?.warc?.blob ?? []);
  const [first] = blobs;
  const whole =
    first && blobs.length > 1 && blobs.every((blob) => blob === first) ? await source.read(first) : undefined;
  for (const entry of entries) {
    const place = entry.result?.warc;
    yield [entry, place && (whole ? cut(whole, place) : await source.read(place.blob, place))];
  }
}
