import { CRAWLS } from '../storage/keys.js';
import type { CrawlRow } from '../storage/rows.js';
import { scan } from '../storage/table.js';
import { type Backend, logFault } from './backend.js';
import { remove } from './runs.js';

/** Deletes whole crawls. Rows and objects that expired one by one would leave a crawl that opens, with holes. */
export async function removeCrawlsEndedBefore(backend: Backend, time: number): Promise<void> {
  for await (const rows of scan<CrawlRow>(backend.table, { pk: CRAWLS, limit: 100 })) {
    for (const { id, ended } of rows.map((row) => row.value)) {
      if (!ended || ended.at >= time) continue;
      await remove(backend, id).catch((error: unknown) => logFault(backend, `Could not delete the crawl ${id}`, error));
    }
  }
}
