import type { Counts } from '../../model/counts.js';
import { count, sum } from '../../model/counts.js';
import { frontierPartition } from '../../storage/keys.js';
import type { Table } from '../../storage/ports.js';
import type { Chunk, CrawlRow } from '../../storage/rows.js';
import { scan } from '../../storage/table.js';
import { CLOSING, dueAtOf, FREE, levelPrefix, PAGES, PARKED, RETRIES } from '../frontier/queues.js';

/** A tick counts URLs only so far. A level with more has enough work not to need the look-ahead. */
export const COUNT_LIMIT = 1000;
const CHUNKS_PER_QUERY = 50;

/** The front of a lane's ranges. A depth of `Infinity` means that the range is empty. */
export interface Front {
  pagesDepth: number;
  freeDepth: number;
  retries: { dueAt: number; depth: number; free: boolean; size: number }[];
}

const firstIn = async (table: Table, pk: string, prefix: string): Promise<Chunk | undefined> =>
  (await table.query<Chunk>({ pk, prefix, limit: 1 }))[0]?.value;

export async function readFront(table: Table, crawl: CrawlRow, lane: number): Promise<Front> {
  const { maxDepth = Infinity, maxPages } = crawl.settings;
  const pk = frontierPartition(crawl.id, lane);
  // Work moves from the pages to the free range, so that is the order in which to look.
  const pages = await firstIn(table, pk, PAGES);
  const [free, retries] = await Promise.all([
    firstIn(table, pk, FREE),
    table.query<Chunk>({ pk, prefix: RETRIES, limit: maxPages === undefined ? 1 : COUNT_LIMIT }),
  ]);
  return {
    pagesDepth: pages && pages.depth <= maxDepth ? pages.depth : Infinity,
    freeDepth: free?.depth ?? Infinity,
    retries: retries.map(({ sk, value }) => ({
      dueAt: dueAtOf(sk),
      depth: value.depth,
      free: value.free === true,
      size: sizeOf(value),
    })),
  };
}

/** What is left when no lane has other work: whether any is parked, and each lane's first closing phase. */
export async function readRest(
  table: Table,
  { id, lanes }: CrawlRow,
): Promise<{ isParked: boolean; phases: number[] }> {
  const firsts = (range: string): Promise<(Chunk | undefined)[]> =>
    Promise.all(Array.from({ length: lanes }, (_, lane) => firstIn(table, frontierPartition(id, lane), range)));
  const [parked, closing] = await Promise.all([firsts(PARKED), firsts(CLOSING)]);
  return { isParked: parked.some(Boolean), phases: closing.map((chunk) => chunk?.depth ?? Infinity) };
}

/** Seeds and links that were put off may be any number of pages. */
const sizeOf = ({ ids, free }: Chunk): number => ids?.length ?? (free ? 1 : COUNT_LIMIT);

/** What a lane could spend quota on. */
export interface Demand {
  /** New pages and due retries, by depth. */
  pages: Counts;
  /** Free work of the open level. Each piece may be a redirect to one more page of that level. */
  free: number;
}

export async function readDemand(
  table: Table,
  crawl: CrawlRow,
  lane: number,
  front: Front,
  { depth, depthLimit, now }: { depth: number; depthLimit: number; now: number },
): Promise<Demand> {
  async function countIn(range: string, level: number): Promise<number> {
    const query = { pk: frontierPartition(crawl.id, lane), prefix: levelPrefix(range, level), limit: CHUNKS_PER_QUERY };
    let total = 0;
    for await (const rows of scan<Chunk>(table, query)) {
      total += sum(rows.map(({ value }) => sizeOf(value)));
      if (total >= COUNT_LIMIT) break;
    }
    return total;
  }
  const pages: Counts = {};
  for (const retry of front.retries) if (!retry.free && retry.dueAt <= now) count(pages, retry.depth, retry.size);
  if (depth <= depthLimit) count(pages, depth, await countIn(PAGES, depth));
  if (depth >= depthLimit || (pages[depth] ?? 0) >= COUNT_LIMIT) return { pages, free: 0 };
  const [next, free] = await Promise.all([countIn(PAGES, depth + 1), countIn(FREE, depth)]);
  count(pages, depth + 1, next);
  return { pages, free };
}
