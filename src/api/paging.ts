import { pMapIterable } from 'p-map';
import * as z from 'zod';
import { idOf } from '../model/request.js';
import { POOL_CONCURRENCY } from '../page/pool.js';
import { type PageQuery, searcherOf } from '../results/page-search.js';
import type { CrawlSource, Entry } from '../results/source.js';
import { type Call, sourceOf } from './call.js';
import { API_LIMITS } from './limits.js';
import { limitParameter } from './parameters.js';
import { nextSchema } from './schemas.js';

/** A cursor is the id of the last entry that was given from a batch, a tilde, and the cursor of that batch. */
const CURSOR = /^([\da-f]*)~(.+)$/;

/** Someone who searches is waiting, and wants to see the first pages soon. */
const FIRST_PAGES_MS = 1000;

export const PAGING_PARAMETERS = {
  q: z.string().max(1000, { error: 'is too long' }).describe('Words that are all in the URL or the title').optional(),
  limit: limitParameter(1000, 100),
  cursor: z.string().regex(CURSOR, { error: 'is not one that this list gave out' }).optional(),
};

export const PAGING_FIELDS = {
  searched: z.int().describe('How many records this call went past'),
  damaged: z
    .array(z.string())
    .describe("The crawl's files that could not be read, whose records are missing")
    .optional(),
  next: nextSchema.optional(),
};

export interface Listing<T> {
  items: T[];
  searched: number;
  damaged?: string[];
  next?: string;
}

/** Describes the entries that a search finds, until it has `limit` of them, the reply is full or its time is up. */
export async function listFound<T extends object>(
  call: Call<{ limit: number; cursor?: string }>,
  search: PageQuery,
  describe: (source: CrawlSource, entry: Entry) => Promise<T> | T,
): Promise<Listing<T>> {
  const { backend, query } = call;
  const began = backend.clock.now();
  const isPast = (ms: number): boolean => backend.clock.now() - began > ms;
  const source = await sourceOf(call);
  const searchAt = await searcherOf(source, search);
  const items: T[] = [];
  let searched = 0;
  const lost: string[] = [];
  const listing = (next?: string): Listing<T> => ({
    items,
    searched,
    damaged: lost.length > 0 ? lost : undefined,
    next,
  });
  let room: number = API_LIMITS.payloadBytes - 100_000;
  let [, after = '', at = await source.firstCursor()] = CURSOR.exec(query.cursor ?? '') ?? [];
  for (;;) {
    const { entries, passedOver = 0, next, damaged = [] } = await searchAt(at);
    lost.push(...damaged);
    // The cursor holds an id and not a position, which would shift if the batch changed between two calls.
    const rest = entries
      .map((entry) => ({ entry, id: idOf(entry.request) }))
      .filter(({ id }) => id > after)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    const taken = rest.slice(0, query.limit - items.length);
    const described = pMapIterable(taken, async ({ entry, id }) => ({ id, item: await describe(source, entry) }), {
      concurrency: POOL_CONCURRENCY,
    });
    for await (const { id, item } of described) {
      room -= Buffer.byteLength(JSON.stringify(item));
      if (items.length > 0 && (room < 0 || isPast(API_LIMITS.searchMs))) return listing(`${after}~${at}`);
      items.push(item);
      after = id;
    }
    if (taken.length < rest.length) return listing(`${after}~${at}`);
    searched += entries.length + passedOver;
    if (next === undefined) return listing();
    [after, at] = ['', next];
    if (isPast(search.q || items.length > 0 ? FIRST_PAGES_MS : API_LIMITS.searchMs)) return listing(`~${at}`);
  }
}
