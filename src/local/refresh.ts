import { clearCrawl } from '../engine/loop/delete.js';
import { findCrawl } from '../storage/crawls.js';
import { FOLDER_CRAWL } from '../storage/folder-layout.js';
import { crawlKey } from '../storage/keys.js';
import type { Blobs, Key } from '../storage/ports.js';
import type { LmdbTable } from './lmdb-table.js';
import { LOCAL_LANES } from './loop.js';

// A folder that is refreshed holds two crawls for a while. One row says which of them the folder reads as, so the
// new one takes the old one's place in a single write, once it has finished.

const KEY: Key = { pk: 'folder', sk: 'crawl' };

interface Current {
  /** How many refreshes have finished. */
  refreshes: number;
}

const idAfter = (refreshes: number): string => (refreshes === 0 ? FOLDER_CRAWL : `${FOLDER_CRAWL}-${refreshes + 1}`);

export interface FolderCrawls {
  /** The id of the crawl that the folder reads as. */
  current: string;
  /** The id that a refresh has, or will have. */
  next: string;
  /** That of an unfinished refresh, if there is one, and else the current one. */
  latest: string;
}

export function crawlsIn(table: LmdbTable): FolderCrawls {
  const refreshes = table.getNow<Current>(KEY)?.value.refreshes ?? 0;
  const [current, next] = [idAfter(refreshes), idAfter(refreshes + 1)];
  return { current, next, latest: table.getNow(crawlKey(next)) ? next : current };
}

/** Puts a finished refresh in place, and removes the crawl before it. After a kill, the next call does the rest. */
export async function finishRefresh(store: { table: LmdbTable; blobs: Blobs }): Promise<void> {
  const { table } = store;
  let refreshes = table.getNow<Current>(KEY)?.value.refreshes ?? 0;
  if ((await findCrawl(table, idAfter(refreshes + 1)))?.value.ended?.state === 'finished') {
    await table.put([{ ...KEY, value: { refreshes: ++refreshes }, version: 1 }]);
  }
  if (refreshes > 0) await clearCrawl(store, { id: idAfter(refreshes - 1), lanes: LOCAL_LANES });
}
