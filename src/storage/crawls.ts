import { InputError, NotFoundError } from '../model/errors.js';
import { DEFAULTS } from '../model/options.js';
import { FORMAT } from '../model/version.js';
import { crawlKey, laneKey, SHARDS, urlPartition } from './keys.js';
import type { Row, Table } from './ports.js';
import type { CrawlRow, LaneRow, UrlRow } from './rows.js';
import { getOne } from './table.js';
import { emptyTally } from './tally.js';

export async function findCrawl(table: Table, id: string): Promise<Row<CrawlRow> | undefined> {
  const row = await getOne<CrawlRow>(table, crawlKey(id));
  if (row && row.value.format > FORMAT) {
    throw new InputError(
      `This crawl is stored in format ${row.value.format}, and this Ripplecrawl reads up to ${FORMAT}. Upgrade Ripplecrawl to open it.`,
    );
  }
  if (row?.value.format === 1) row.value.settings = { ...DEFAULTS, ...row.value.settings };
  return row;
}

export async function readCrawl(table: Table, id: string): Promise<Row<CrawlRow>> {
  const row = await findCrawl(table, id);
  if (!row) throw new NotFoundError(`There is no crawl ${JSON.stringify(id)}`);
  return row;
}

/** A lane that has no row yet is empty, and one of format 1 lacks some counts. */
export function laneFrom(stored?: LaneRow): LaneRow {
  return {
    turn: 0,
    endedTurn: 0,
    seq: 0,
    used: {},
    deaths: 0,
    ...stored,
    tally: { ...emptyTally(), ...stored?.tally },
  };
}

export async function readLanes(table: Table, { id, lanes }: CrawlRow): Promise<LaneRow[]> {
  const rows = await table.get<LaneRow>(Array.from({ length: lanes }, (_, lane) => laneKey(id, lane)));
  return rows.map((row) => laneFrom(row?.value));
}

/** URL rows in the order of their ids, across the shards. `next` is where to go on, unless these are the last. */
export async function readUrls(
  table: Table,
  crawl: string,
  { after, limit }: { after?: string; limit: number },
): Promise<{ rows: Row<UrlRow>[]; next?: string }> {
  let rows: Row<UrlRow>[] = [];
  for (let shard = after ? Number.parseInt(after.charAt(0), 16) : 0; shard < SHARDS && rows.length < limit; shard++) {
    rows = rows.concat(
      await table.query<UrlRow>({ pk: urlPartition(crawl, shard), after, limit: limit - rows.length }),
    );
  }
  return { rows, next: rows.length === limit ? rows.at(-1)?.sk : undefined };
}
