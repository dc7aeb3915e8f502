import { type Counts, count } from '../../model/counts.js';
import { CHORES, dueAtOf, FRONTIER, levelPrefix, RETRIES, workPartition } from '../../storage/keys.js';
import type { Table } from '../../storage/ports.js';
import type { CrawlRow, Work } from '../../storage/rows.js';

/** A tick counts rows only so far. A level with more has enough work not to need the look-ahead. */
export const COUNT_LIMIT = 1000;

/** The front of a lane's three ranges. A depth or time of `Infinity` means that there is no such row. */
export interface Front {
  frontierDepth: number;
  choreDepth: number;
  retries: { dueAt: number; depth: number; free: boolean }[];
}

export async function readFront(table: Table, crawl: CrawlRow, lane: number): Promise<Front> {
  const { maxDepth = Infinity, maxPages } = crawl.settings;
  const pk = workPartition(crawl.id, lane);
  // Work moves from the frontier to the chores, so that is the order in which to look.
  const [frontier] = await table.query<Work>({ pk, prefix: FRONTIER, limit: 1 });
  const [[chore], retries] = await Promise.all([
    table.query<Work>({ pk, prefix: CHORES, limit: 1 }),
    table.query<Work>({ pk, prefix: RETRIES, limit: maxPages === undefined ? 1 : COUNT_LIMIT }),
  ]);
  return {
    frontierDepth: frontier && frontier.value.depth <= maxDepth ? frontier.value.depth : Infinity,
    choreDepth: chore?.value.depth ?? Infinity,
    retries: retries.map((row) => ({ dueAt: dueAtOf(row), depth: row.value.depth, free: row.value.free === true })),
  };
}

/** What a lane could spend quota on. */
export interface Demand {
  /** Frontier rows and due retries, by depth. */
  rows: Counts;
  /** Chores of the open level. Each may be a redirect to one more page of that level. */
  chores: number;
}

export async function readDemand(
  table: Table,
  crawl: CrawlRow,
  lane: number,
  front: Front,
  { depth, depthLimit, now }: { depth: number; depthLimit: number; now: number },
): Promise<Demand> {
  const pk = workPartition(crawl.id, lane);
  const countRows = async (range: string, level: number): Promise<number> =>
    (await table.query({ pk, prefix: levelPrefix(range, level), limit: COUNT_LIMIT })).length;
  const rows: Counts = {};
  for (const retry of front.retries) if (!retry.free && retry.dueAt <= now) count(rows, retry.depth);
  if (depth <= depthLimit) count(rows, depth, await countRows(FRONTIER, depth));
  if (depth >= depthLimit || (rows[depth] ?? 0) >= COUNT_LIMIT) return { rows, chores: 0 };
  const [next, chores] = await Promise.all([countRows(FRONTIER, depth + 1), countRows(CHORES, depth)]);
  count(rows, depth + 1, next);
  return { rows, chores };
}
