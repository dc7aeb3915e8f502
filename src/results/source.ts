import { DamagedCrawlError } from '../model/errors.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { CrawlStatus } from '../model/status.js';
import type { Result } from '../storage/lines.js';
import type { ByteRange } from '../storage/ports.js';

/** One URL of a crawl. */
export interface Entry {
  /** The request, with its final trail. */
  request: QueuedUrl;
  /** Its record's line; while it is pending, that of its last attempt, if any. */
  result?: Result;
}

export interface Batch {
  /** Those of one segment, which share a WARC, or some that are pending. It may be empty. */
  entries: Entry[];
  /** The cursor of the next batch, unless this is the last. */
  next?: string;
  /** Files that records of this batch were in, and that cannot be read. Those records are left out. */
  damaged?: string[];
}

/** Read access to one crawl, in a folder or on a stack. All exports and reports go through it. */
export interface CrawlSource {
  status(): Promise<CrawlStatus>;
  /** Each URL comes once in a walk from no cursor to the last batch, also while the crawl runs. */
  batch(cursor?: string): Promise<Batch>;
  /** By request key, which is the URL unless the request has its own. */
  find(key: string): Promise<Entry | undefined>;
  /** Bytes of the WARC that a result names. */
  read(blob: string, range?: ByteRange): Promise<Buffer>;
}

/** Each batch from a cursor on, with its own cursor. Reads one batch ahead. */
export async function* walk(source: CrawlSource, from?: string): AsyncGenerator<Batch & { cursor?: string }> {
  let cursor = from;
  for (let coming: Promise<Batch> | undefined = source.batch(cursor); coming; ) {
    const batch: Batch = await coming;
    coming = batch.next === undefined ? undefined : source.batch(batch.next);
    coming?.catch(() => {});
    yield { ...batch, cursor };
    cursor = batch.next;
  }
}

export interface WalkOptions {
  /** Adds the pages of the earlier crawl that no link leads to any more. */
  unlinked?: boolean;
  signal?: AbortSignal;
}

/** All entries. If files of the crawl are damaged, it yields the rest and then throws. */
export async function* batchesOf(source: CrawlSource, { unlinked, signal }: WalkOptions = {}): AsyncGenerator<Entry[]> {
  const lost = new Set<string>();
  for await (const { entries, damaged = [] } of walk(source)) {
    signal?.throwIfAborted();
    for (const file of damaged) lost.add(file);
    const wanted = unlinked ? entries : entries.filter(({ request }) => request.role !== 'unlinked');
    if (wanted.length > 0) yield wanted;
  }
  if (lost.size > 0) throw new DamagedCrawlError([...lost]);
}
