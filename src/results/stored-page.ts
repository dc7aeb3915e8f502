import type { Content } from '../model/definition.js';
import { DamagedCrawlError } from '../model/errors.js';
import type { PageRecord, Structured } from '../model/record.js';
import { ResponseContent } from '../page/content.js';
import { type MarkdownOptions, markdownOf } from '../page/markdown.js';
import { structuredOf } from '../page/structured.js';
import type { ByteRange } from '../storage/ports.js';
import { toRecord } from './record.js';
import type { Entry } from './source.js';
import { contentIn } from './unpack.js';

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
    unpacked ??= member ? contentIn(member) : new ResponseContent({}, Buffer.alloc(0));
    if (!unpacked) throw new DamagedCrawlError([String(result?.warc?.blob)]);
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

export const cut = (bytes: Buffer | undefined, range: ByteRange | undefined): Buffer | undefined =>
  range && bytes?.subarray(range.offset, range.offset + range.length);
