import pMap from 'p-map';
import { readStatus } from '../engine/loop/status.js';
import { sum } from '../model/counts.js';
import { InputError } from '../model/errors.js';
import { queuedUrlOf } from '../model/queued-url.js';
import { digest, idOf } from '../model/request.js';
import type { CrawlStatus } from '../model/status.js';
import { readCrawl, readLanes } from '../storage/crawls.js';
import { SHARDS, urlKey, urlPartition } from '../storage/keys.js';
import type { ByteRange, Store } from '../storage/ports.js';
import type { UrlRow } from '../storage/rows.js';
import { readBlob, readResult, readSegment } from '../storage/segment.js';
import { getOne } from '../storage/table.js';
import type { Batch, CrawlSource, Entry } from './source.js';

const ROWS_PER_BATCH = 1000;

/** A walk reads the segments that there were at its start, and then the URL rows for whatever those did not hold. */
interface Cursor {
  /** By lane: how many segments to read. */
  segments: number[];
  /** Counts through the lanes' segments, and then through the shards. */
  step: number;
  after?: string;
}

export class StoreSource implements CrawlSource {
  constructor(
    private readonly store: Store,
    private readonly id: string,
  ) {}

  status(): Promise<CrawlStatus> {
    return readStatus(this.store.table, this.id);
  }

  async batch(text?: string): Promise<Batch> {
    const written = await this.#segmentCounts();
    const cursor = text === undefined ? { segments: written, step: 0 } : parseCursor(text, written);
    let seq = cursor.step;
    for (const [lane, segments] of cursor.segments.entries()) {
      if (seq < segments) return { entries: await this.#inSegment(lane, seq), next: stepAfter(cursor) };
      seq -= segments;
    }
    return this.#inShard(seq, cursor);
  }

  async find(key: string): Promise<Entry | undefined> {
    const row = await getOne<UrlRow>(this.store.table, urlKey(this.id, digest(key)));
    return row && this.#entryOf(row.value);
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

  /** A line counts only if its URL row points at it. */
  async #inSegment(lane: number, seq: number): Promise<Entry[]> {
    const { lines } = await readSegment(this.store.blobs, { crawl: this.id, lane, seq });
    const results = lines.flatMap(({ line, place }) =>
      line.kind === 'result' && line.state !== 'pending' && line.lead.role !== 'sitemap' ? { result: line, place } : [],
    );
    const rows = await this.store.table.get<UrlRow>(results.map(({ result }) => urlKey(this.id, idOf(result.lead))));
    return results.flatMap(({ result, place }, i) => {
      const url = rows[i]?.value;
      return url?.record?.seq === seq && url.record.offset === place.offset
        ? { request: queuedUrlOf(url), result }
        : [];
    });
  }

  async #inShard(shard: number, cursor: Cursor): Promise<Batch> {
    const range = { pk: urlPartition(this.id, shard), after: cursor.after, limit: ROWS_PER_BATCH };
    const rows = await this.store.table.query<UrlRow>(range);
    const isMissed = ({ role, record }: UrlRow): boolean =>
      role !== 'sitemap' && (!record || record.seq >= (cursor.segments[record.lane] ?? 0));
    const missed = rows.map((row) => row.value).filter(isMissed);
    const entries = await pMap(missed, (url) => this.#entryOf(url), { concurrency: 16 });
    if (rows.length === ROWS_PER_BATCH) return { entries, next: formatCursor({ ...cursor, after: rows.at(-1)?.sk }) };
    return { entries, next: shard + 1 < SHARDS ? stepAfter(cursor) : undefined };
  }

  async #entryOf(url: UrlRow): Promise<Entry> {
    const place = url.record ?? url.lastAttempt;
    return { request: queuedUrlOf(url), result: place && (await readResult(this.store.blobs, this.id, place)) };
  }
}

const formatCursor = ({ segments, step, after = '' }: Cursor): string => `${segments.join('.')}_${step}_${after}`;

const stepAfter = ({ segments, step }: Cursor): string => formatCursor({ segments, step: step + 1 });

/** A cursor may come from an HTTP caller, so it is held against the segments that are `written`. */
function parseCursor(text: string, written: number[]): Cursor {
  const [, counts, step, after] = /^(\d+(?:\.\d+)*)_(\d+)_([\da-f]{0,32})$/.exec(text) ?? [];
  const segments = counts?.split('.').map(Number) ?? [];
  const exists = segments.length === written.length && segments.every((count, lane) => count <= (written[lane] ?? 0));
  if (!exists || Number(step) >= sum(segments) + SHARDS) {
    throw new InputError('The cursor is not one that this crawl gave out');
  }
  return { segments, step: Number(step), after: after || undefined };
}
