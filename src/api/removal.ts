import { ConflictError } from '../model/errors.js';
import { findCrawl } from '../storage/crawls.js';
import { CRAWLS, crawlKey } from '../storage/keys.js';
import type { Row, Table } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { nextVersion, scan, update } from '../storage/table.js';
import { type Backend, logFault } from './backend.js';
import { releaseId } from './ids.js';
import { repliesFolder } from './reply.js';

// A deletion begins with one swap of the crawl's row, which marks it. A resume swaps that row too, and so does the
// start of a crawl that consults it. So each of those either goes before the mark and prevents it, or is refused.

export const isBeingDeleted = ({ ended }: CrawlRow): boolean => ended?.reason === 'deleting';

export function refuseIfBeingDeleted(crawl: CrawlRow): void {
  if (isBeingDeleted(crawl)) throw new ConflictError(`The crawl ${crawl.id} is being deleted`);
}

export const isFinished = (crawl: CrawlRow): boolean => crawl.ended?.state === 'finished' && !isBeingDeleted(crawl);

/** The earlier crawl that this one still has to read, now or after a resume. */
const neededBy = (crawl: CrawlRow): string | undefined =>
  isFinished(crawl) || isBeingDeleted(crawl) ? undefined : crawl.since?.id;

async function* rowsNewestFirst(table: Table): AsyncGenerator<Row<CrawlRow>> {
  for await (const rows of scan<CrawlRow>(table, { pk: CRAWLS, limit: 200 })) yield* rows;
}

export async function findNewest(table: Table, matches: (crawl: CrawlRow) => boolean): Promise<CrawlRow | undefined> {
  for await (const { value } of rowsNewestFirst(table)) if (matches(value)) return value;
  return undefined;
}

export async function remove(backend: Backend, id: string): Promise<void> {
  const { table } = backend;
  for (let isMarked = false; !isMarked; ) {
    const row = await findCrawl(table, id);
    if (!row) return;
    const later = await findNewest(table, (crawl) => neededBy(crawl) === id);
    if (later) throw new ConflictError(`The crawl ${later.id} consults this one. Finish or delete that one first.`);
    isMarked = await beginRemoval(backend, row);
  }
}

/** Returns `false` if the row has changed since it was read. */
async function beginRemoval(backend: Backend, row: Row<CrawlRow>): Promise<boolean> {
  const { id, ended } = row.value;
  if (!ended) throw new ConflictError('The crawl is running. Stop it before you delete it.');
  const marked = { ...row.value, ended: { ...ended, reason: 'deleting' } };
  if (!isBeingDeleted(row.value) && !(await backend.table.swap([nextVersion(row, row, marked)]))[0]) return false;
  await releaseId(backend.table, id);
  await backend.blobs.remove(repliesFolder(id));
  await backend.remove(id);
  return true;
}

/** For a crawl that a new one has come to consult. Returns `false` if a deletion came first. */
export async function keepFromRemoval(table: Table, id: string): Promise<boolean> {
  const crawl = await update<CrawlRow>(table, crawlKey(id), (old) => (old && !isBeingDeleted(old) ? old : undefined));
  return crawl !== undefined && !isBeingDeleted(crawl);
}

/**
 * Deletes whole crawls, since rows and objects that expired one by one would leave a crawl that opens, with holes.
 * It keeps those that an unfinished crawl consults, and the last finished crawl of each of the `schedules`.
 */
export async function removeCrawlsEndedBefore(backend: Backend, time: number, schedules: string[] = []): Promise<void> {
  const awaited = new Set<string | undefined>(schedules);
  const expired: Row<CrawlRow>[] = [];
  for await (const row of rowsNewestFirst(backend.table)) {
    const { ended, schedule } = row.value;
    const isLastOfSchedule = isFinished(row.value) && awaited.delete(schedule);
    if (ended && ended.at < time && !isLastOfSchedule) expired.push(row);
  }
  if (expired.length === 0) return;
  // Read after the expired rows, so that a crawl which is not among these has changed its earlier one's row since.
  const needed = new Set<string | undefined>();
  for await (const { value } of rowsNewestFirst(backend.table)) needed.add(neededBy(value));
  for (const row of expired.filter(({ sk }) => !needed.has(sk))) {
    await beginRemoval(backend, row).catch((error) => logFault(backend, `Could not delete the crawl ${row.sk}`, error));
  }
}
