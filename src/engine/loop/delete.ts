import pMap from 'p-map';
import { findCrawl } from '../../storage/crawls.js';
import { blobFolder, crawlKey, partitionsOf } from '../../storage/keys.js';
import type { Store, Table } from '../../storage/ports.js';
import type { CrawlRow } from '../../storage/rows.js';
import { scan } from '../../storage/table.js';

/** Removes an ended crawl. Its own row goes last, so if `goOn` breaks this off, another call does the rest. */
export async function deleteCrawl(store: Store, id: string, goOn: () => boolean = () => true): Promise<boolean> {
  const crawl = (await findCrawl(store.table, id))?.value;
  if (crawl && !(await deleteRows(store.table, crawl, goOn))) return false;
  await store.blobs.remove(blobFolder(id));
  await store.table.delete([crawlKey(id)]);
  return true;
}

async function deleteRows(
  table: Table,
  { id, lanes }: Pick<CrawlRow, 'id' | 'lanes'>,
  goOn = (): boolean => true,
): Promise<boolean> {
  const emptied = await pMap(
    partitionsOf(id, lanes),
    async (pk) => {
      for await (const rows of scan(table, { pk, limit: 2000 })) {
        await table.delete(rows);
        if (!goOn()) return false;
      }
      return true;
    },
    { concurrency: 4 },
  );
  return emptied.every(Boolean);
}

/** Removes a crawl's rows and some folders of its blobs. Its own row goes first, since half a crawl is none. */
export async function clearCrawl(
  { table, blobs }: Store,
  crawl: Pick<CrawlRow, 'id' | 'lanes'>,
  folders = [''],
): Promise<void> {
  await table.delete([crawlKey(crawl.id)]);
  await deleteRows(table, crawl);
  for (const folder of folders) await blobs.remove(blobFolder(crawl.id) + folder);
}
