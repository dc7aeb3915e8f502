import { LRUCache } from 'lru-cache';
import { InputError } from '../../model/errors.js';
import type { SeedOrigin } from '../../model/seeds.js';
import { findCrawl } from '../../storage/crawls.js';
import { seedKey, urlKey } from '../../storage/keys.js';
import type { Result } from '../../storage/lines.js';
import type { Store } from '../../storage/ports.js';
import type { CrawlRow, RecordLocation, UrlRow } from '../../storage/rows.js';
import { readBlob, readBlock, resultIn, unlessDamaged } from '../../storage/segment.js';

/** What the earlier crawl stored of a URL. */
export interface EarlierCopy {
  result: Result;
  /** Its WARC record, if it has a body. */
  warc?: Buffer;
}

/** Whether a crawl holds a page for a URL: one that it fetched, or one that it kept from the crawl before it. */
export const hasPage = ({ state, kept, role }: UrlRow): boolean =>
  role === 'unlinked' ? kept === true : !role && (state === 'fetched' || kept === true);

/** Read access to the crawl that this one consults. It is never written to. */
export class EarlierCrawl {
  /** Pages are reached in much the same order as before, so most lines are in a block that was just read. */
  readonly #blocks = new LRUCache<string, Promise<string[]>>({ max: 64 });

  constructor(
    readonly store: Store,
    readonly id: string,
  ) {}

  /** It fails if the crawl is gone, which must never look as if it had no pages. */
  async crawl(): Promise<CrawlRow> {
    const row = await findCrawl(this.store.table, this.id);
    if (!row) throw new InputError('The earlier crawl, which this one consults until it has finished, is gone');
    return row.value;
  }

  /** By id. */
  async rows(ids: string[]): Promise<Map<string, UrlRow>> {
    const rows = await this.store.table.get<UrlRow>(ids.map((id) => urlKey(this.id, id)));
    return new Map(rows.flatMap((row) => (row ? [[row.sk, row.value]] : [])));
  }

  /** A copy in a damaged file counts as none, so the page is fetched whole. */
  copyOf(url: UrlRow | undefined): Promise<EarlierCopy | undefined> {
    const location = url?.record ?? url?.lastAttempt;
    return location ? this.#read(location).catch(unlessDamaged) : Promise.resolve(undefined);
  }

  async originsWithHeaders(origins: string[]): Promise<Set<string>> {
    const rows = await this.store.table.get<SeedOrigin>(origins.map((origin) => seedKey(this.id, origin)));
    return new Set(rows.flatMap((row) => (row && !row.value.withoutHeaders ? row.value.origin : [])));
  }

  async #read(location: RecordLocation): Promise<EarlierCopy> {
    const { blobs } = this.store;
    const name = `${location.lane} ${location.seq} ${location.offset}`;
    const block = this.#blocks.get(name) ?? readBlock(blobs, this.id, location);
    this.#blocks.set(name, block);
    const result = resultIn(await block, location);
    return { result, warc: result.warc && (await readBlob(blobs, result.warc.blob, result.warc)) };
  }
}
