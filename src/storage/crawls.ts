import { InputError, NotFoundError } from '../model/errors.js';
import { FORMAT } from '../model/version.js';
import { crawlKey, laneKey } from './keys.js';
import type { Row, Table } from './ports.js';
import type { CrawlRow, LaneRow } from './rows.js';
import { getOne } from './table.js';
import { emptyTally } from './tally.js';

export async function findCrawl(table: Table, id: string): Promise<Row<CrawlRow> | undefined> {
  const row = await getOne<CrawlRow>(table, crawlKey(id));
  if (row && row.value.format > FORMAT) {
    throw new InputError(
      `This crawl is stored in format ${row.value.format}, and this Ripplecrawl reads up to ${FORMAT}. Upgrade Ripplecrawl to open it.`,
    );
  }
  return row;
}

export async function readCrawl(table: Table, id: string): Promise<Row<CrawlRow>> {
  const row = await findCrawl(table, id);
  if (!row) throw new NotFoundError(`There is no crawl ${JSON.stringify(id)}`);
  return row;
}

export function newLane(): LaneRow {
  return { turn: 0, endedTurn: 0, seq: 0, used: {}, deaths: 0, tally: emptyTally() };
}

export async function readLanes(table: Table, { id, lanes }: CrawlRow): Promise<LaneRow[]> {
  const rows = await table.get<LaneRow>(Array.from({ length: lanes }, (_, lane) => laneKey(id, lane)));
  return rows.map((row) => row?.value ?? newLane());
}
