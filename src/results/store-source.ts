import pMap from 'p-map';
import { readStatus } from '../engine/loop/status.js';
import { sum } from '../model/counts.js';
import { InputError } from '../model/errors.js';
import { queuedUrlOf } from '../model/queued-url.js';
import { digest, idOf } from '../model/request.js';
import type { CrawlStatus } from '../model/status.js';
import { routeOf, withoutFragment } from '../model/url.js';
import { readCrawl, readLanes, readUrls } from '../storage/crawls.js';
import { urlKey } from '../storage/keys.js';
import type { ByteRange, Store } from '../storage/ports.js';
import type { UrlRow } from '../storage/rows.js';
import { readBlob, readResult, readSegment, recordsIn, unlessDamaged } from '../storage/segment.js';
import { getOne } from '../storage/table.js';
import type { Batch, CrawlSource, Entry, EntryFilter } from './source.js';

const ROWS_PER_BATCH = 1000;

/** A walk reads the segments that there were at its start, and then the URL rows for whatever those did not hold. */
interface Cursor {
  /** By lane: how many segments to read. */
  segments: number[];
  /** Counts through the lanes' segments. After the last come the URL rows. */
  step: number;
  after?: string;
}

export class StoreSource implements CrawlSource {
  constructor(
    private readonly store: Store,
    readonly id: string,
  ) {}

  status(): Promise<CrawlStatus> {
    return readStatus(this.store.table, this.id);
  }

  async batch(text?: string, wanted?: EntryFilter): Promise<Batch> {
    const written = await this.#segmentCounts();
    const cursor = text === undefined ? { segments: written, step: 0 } : parseCursor(text, written);
    let seq = cursor.step;
    for (const [lane, segments] of cursor.segments.entries()) {
      if (seq < segments) {
        return {
          ...(await this.#inSegment(lane, seq, wanted)),
          next: formatCursor({ ...cursor, step: cursor.step + 1 }),
        };
      }
      seq -= segments;
    }
    return cursor.after === undefined && (await this.#isAllInSegments(cursor)) ? { entries: [] } : this.#inRows(cursor);
  }

  /** `unlinked` also finds a page of the earlier crawl that no link leads to any more. */
  async find(key: string, { unlinked = false } = {}): Promise<Entry | undefined> {
    const row = await getOne<UrlRow>(this.store.table, urlKey(this.id, digest(key)));
    // A route is a page of its own only in a crawl that renders.
    if (!row && routeOf(key)) return this.find(withoutFragment(key), { unlinked });
    const entry = row && (await this.#entryOf(row.value));
    return entry?.request.role === 'unlinked' && !unlinked ? undefined : entry;
  }

  read(blob: string, range?: ByteRange): Promise<Buffer> {
    return readBlob(this.store.blobs, blob, range);
  }

  /** The cursor of a walk's first batch. */
  async firstCursor(): Promise<string> {
    return formatCursor({ segments: await this.#segmentCounts(), step: 0 });
  }

  async #segmentCounts(): Promise<number[]> {
    const { table } = this.store;
    const lanes = await readLanes(table, (await readCrawl(table, this.id)).value);
    return lanes.map((lane) => lane.seq);
  }

  /** A line counts only if its URL row points at its segment, which has one line for a URL at most. */
  async #inSegment(lane: number, seq: number, wanted?: EntryFilter): Promise<Batch> {
    const segment = await readSegment(this.store.blobs, { crawl: this.id, lane, seq });
    const isHere = (url: UrlRow | undefined): boolean => url?.record?.seq === seq && url.record.lane === lane;
    const all = recordsIn(segment);
    const results =
      wanted && !segment.damaged ? all.filter((result) => wanted({ request: result.request, result })) : all;
    const rows = await this.store.table.get<UrlRow>(results.map(({ request }) => urlKey(this.id, idOf(request))));
    const entries = results.flatMap((result, i) =>
      rows[i] && isHere(rows[i].value) ? { request: queuedUrlOf(rows[i].value), result } : [],
    );
    if (!segment.damaged) return { entries, passedOver: all.length - results.length };

    // Once its lost records have been fetched again, a damaged file is of no concern.
    let held = 0;
    for (let after: string | undefined = ''; after !== undefined; ) {
      const stretch = await readUrls(this.store.table, this.id, { after: after || undefined, limit: ROWS_PER_BATCH });
      held += stretch.rows.filter(({ value }) => value.role !== 'sitemap' && isHere(value)).length;
      after = stretch.next;
    }
    return { entries, damaged: held > entries.length ? [segment.damaged] : undefined };
  }

  /** Whether every URL has a record in the cursor's segments, so that a read of all URL rows would add nothing. */
  async #isAllInSegments({ segments }: Cursor): Promise<boolean> {
    const { reason, counts, changes } = await this.status();
    const mayLackRecord = counts.pending + (changes ? changes.removed + changes.unknown : 0);
    return reason === 'complete' && mayLackRecord === 0 && sum(segments) === sum(await this.#segmentCounts());
  }

  async #inRows(cursor: Cursor): Promise<Batch> {
    const { rows, next } = await readUrls(this.store.table, this.id, { after: cursor.after, limit: ROWS_PER_BATCH });
    const isMissed = ({ role, record }: UrlRow): boolean =>
      role !== 'sitemap' && (!record || record.seq >= (cursor.segments[record.lane] ?? 0));
    const missed = rows.map((row) => row.value).filter(isMissed);
    const entries = await pMap(missed, (url) => this.#entryOf(url), { concurrency: 16 });
    return { entries, next: next && formatCursor({ ...cursor, after: next }) };
  }

  async #entryOf(url: UrlRow): Promise<Entry> {
    const { blobs } = this.store;
    const request = queuedUrlOf(url);
    if (url.record) return { request, result: await readResult(blobs, this.id, url.record) };
    const result = url.lastAttempt && (await readResult(blobs, this.id, url.lastAttempt).catch(unlessDamaged));
    // A page that a limit kept the crawl from finding is still one of its pages.
    return {
      request: url.unreached && request.role === 'unlinked' ? { ...request, role: undefined } : request,
      result,
    };
  }
}

const formatCursor = ({ segments, step, after = '' }: Cursor): string => `${segments.join('.')}_${step}_${after}`;

/** A cursor may come from an HTTP caller, so it is held against the segments that are `written`. */
function parseCursor(text: string, written: number[]): Cursor {
  const [, counts, step, after] = /^(\d+(?:\.\d+)*)_(\d+)_([\da-f]{0,32})$/.exec(text) ?? [];
  const segments = counts?.split('.').map(Number) ?? [];
  const exists = segments.length === written.length && segments.every((count, lane) => count <= (written[lane] ?? 0));
  if (!exists || Number(step) > sum(segments)) throw new InputError('The cursor is not one that this crawl gave out');
  return { segments, step: Number(step), after: after || undefined };
}
