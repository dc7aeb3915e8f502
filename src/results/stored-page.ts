import type { Content } from '../model/definition.js';
import { DamagedCrawlError } from '../model/errors.js';
import type { PageRecord, Structured } from '../model/record.js';
import { ResponseContent } from '../page/content.js';
import { type MarkdownOptions, markdownOf } from '../page/markdown.js';
import { structuredOf } from '../page/structured.js';
import type { WarcLocation } from '../storage/lines.js';
import type { ByteRange } from '../storage/ports.js';
import { unpackResponse } from '../storage/warc.js';
import { toRecord } from './record.js';
import type { CrawlSource, Entry } from './source.js';

/** A record with its content, which is empty if no body was stored. Only the record's own fields are enumerable. */
export interface StoredPage extends PageRecord, Content {
  /** Absolute, whether they were followed or not. */
  readonly links: readonly string[];
  /** The main content of an HTML page, or all of a plain text or a PDF. Other types have none. */
  readonly markdown?: string;
  readonly structured: Structured;
}

export interface StoredPageOptions extends MarkdownOptions {
  /** What was read from the body, if that is a PDF. A getter cannot wait for it. */
  pdf?: { text?: string; markdown?: string };
}

/** `member` is the page's gzipped WARC record. It is unpacked when the content is first read. */
export function toStoredPage(
  { request, result }: Entry,
  member: Buffer | undefined,
  { pdf, ...options }: StoredPageOptions = {},
): StoredPage {
  let unpacked: ResponseContent | undefined;
  function content(): ResponseContent {
    unpacked ??= member && result?.warc ? contentOf(member, result.warc) : new ResponseContent({}, Buffer.alloc(0));
    return unpacked;
  }
  return Object.defineProperties(toRecord(request, result), {
    links: { value: result?.links ?? [] },
    headers: { get: () => content().headers },
    body: { get: () => content().body },
    html: { get: () => content().html },
    text: { get: () => (pdf ? (pdf.text ?? '') : content().text) },
    markdown: { get: () => (pdf ? pdf.markdown : markdownOf(content(), request.url, options)) },
    structured: { get: () => structuredOf(content(), request.url) },
    json: { value: () => content().json() },
  }) as StoredPage;
}

function contentOf(member: Buffer, { blob }: WarcLocation): ResponseContent {
  try {
    const { headers, body } = unpackResponse(member);
    return new ResponseContent(headers, body);
  } catch {
    throw new DamagedCrawlError([blob]);
  }
}

export const cut = (bytes: Buffer | undefined, range: ByteRange | undefined): Buffer | undefined =>
  range && bytes?.subarray(range.offset, range.offset + range.length);

/** One read of a whole file costs about as much as a read of each of this many bytes of it. */
const BYTES_PER_READ = 256 * 1024;

/** Returns a reader for these WARC records. A file that holds many of them is read once, whole. */
export function memberReader(source: CrawlSource, places: WarcLocation[]): (place: WarcLocation) => Promise<Buffer> {
  const files = new Map<string, { members: number; end: number; whole?: Promise<Buffer> }>();
  for (const { blob, offset, length } of places) {
    const { members = 0, end = 0 } = files.get(blob) ?? {};
    files.set(blob, { members: members + 1, end: Math.max(end, offset + length) });
  }
  return async (place) => {
    const file = files.get(place.blob);
    if (!file || file.members < 2 || file.members * BYTES_PER_READ < file.end) return source.read(place.blob, place);
    file.whole ??= source.read(place.blob);
    return (await file.whole).subarray(place.offset, place.offset + place.length);
  };
}

export const placesOf = (entries: Entry[]): WarcLocation[] => entries.flatMap(({ result }) => result?.warc ?? []);

/** Pairs a batch's entries with their WARC records. */
export async function* withMembers(source: CrawlSource, entries: Entry[]): AsyncGenerator<[Entry, Buffer | undefined]> {
  const read = memberReader(source, placesOf(entries));
  for (const entry of entries) yield [entry, entry.result?.warc && (await read(entry.result.warc))];
}
