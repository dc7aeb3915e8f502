import { DamagedCrawlError } from '../model/errors.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { CrawlStatus } from '../model/status.js';
import type { Result } from '../storage/lines.js';
import type { ByteRange } from '../storage/ports.js';

/** One URL of a crawl. */
export interface Entry {
  /** The request, with the shortest way to it that the crawl knows. */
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
  /** How many entries were left out as unwanted. */
  passedOver?: number;
}

/**
 * Lets a source leave entries out, which saves it looking up their URL rows: most of the cost of a walk. It is asked
 * before that lookup, so an entry may prove outdated, and its depth and parent are those of when it was fetched. A
 * source may also return entries without asking.
 */
export type EntryFilter = (entry: Entry) => boolean;

/** Read access to one crawl, in a folder or on a stack. All exports and reports go through it. */
export interface CrawlSource {
  status(): Promise<CrawlStatus>;
  /** Each URL comes once in a walk from no cursor to the last batch, also while the crawl runs. */
  batch(cursor?: string, wanted?: EntryFilter): Promise<Batch>;
  /** By request key, which is the URL unless the request has its own. */
  find(key: string): Promise<Entry | undefined>;
  /** Bytes of the WARC that a result names. */
  read(blob: string, range?: ByteRange): Promise<Buffer>;
}

/** Each batch from a cursor on, with its own cursor. Reads one batch ahead. */
export async function* walk(
  source: CrawlSource,
  from?: string,
  wanted?: EntryFilter,
): AsyncGenerator<Batch & { cursor?: string }> {
  let cursor = from;
  for (let coming: Promise<Batch> | undefined = source.batch(cursor, wanted); coming; ) {
    const batch: Batch = await coming;
    coming = batch.next === undefined ? undefined : source.batch(batch.next, wanted);
    coming?.catch(() => {});
    yield { ...batch, cursor };
    cursor = batch.next;
  }
}

export interface WalkOptions {
  wanted?: EntryFilter;
  /** Adds the pages of the earlier crawl that no link leads to any more. */
  unlinked?: boolean;
  /** Takes the names of the files that cannot be read. Without it, the walk yields all the rest and then throws. */
  damaged?: Set<string>;
  /** Is told how many more records have been read, wanted or not. */
  onRead?(count: number): void;
  signal?: AbortSignal;
}

/** The entries of the whole crawl. */
export async function* batchesOf(source: CrawlSource, options: WalkOptions = {}): AsyncGenerator<Entry[]> {
  const { wanted, unlinked, damaged = new Set<string>(), onRead, signal } = options;
  for await (const batch of walk(source, undefined, wanted)) {
    signal?.throwIfAborted();
    for (const file of batch.damaged ?? []) damaged.add(file);
    const entries = unlinked ? batch.entries : batch.entries.filter(({ request }) => request.role !== 'unlinked');
    onRead?.(entries.length + (batch.passedOver ?? 0));
    if (entries.length > 0) yield entries;
  }
  if (!options.damaged) throwIfDamaged(damaged);
}

/** For when all that could be read has been used. */
export function throwIfDamaged(files: Iterable<string>): void {
  const names = [...files];
  if (names.length > 0) throw new DamagedCrawlError(names);
}
