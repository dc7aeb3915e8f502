import { findCrawl } from '../storage/crawls.js';
import { blobFolder } from '../storage/keys.js';
import type { Key, Ports } from '../storage/ports.js';
import { releaseId } from './ids.js';

// A start stores its seeds before its crawl exists, and may die in between. So it first leaves a row, by which a later
// start finds those seeds and removes them.

type StartPorts = Pick<Ports, 'table' | 'blobs' | 'clock'>;

const STARTS = 'starts';
/** No start takes this long. */
const ABANDONED_AFTER_MS = 3_600_000;
const SWEPT_AT_ONCE = 10;

const startKey = (id: string): Key => ({ pk: STARTS, sk: id });

export async function noteStart(ports: StartPorts, id: string): Promise<void> {
  const { table, clock } = ports;
  await table.put([{ ...startKey(id), version: 1, value: { at: clock.now() } }]);
  const starts = await table.query<{ at: number }>({ pk: STARTS, limit: 100 });
  const abandoned = starts.filter(({ value }) => value.at < clock.now() - ABANDONED_AFTER_MS).slice(0, SWEPT_AT_ONCE);
  // One that cannot be settled now keeps its row for the next start.
  await Promise.allSettled(abandoned.map(({ sk }) => settleStart(ports, sk)));
}

/** Call it when no start of this id is at work any more. If none made a crawl, what they stored goes. */
export async function settleStart({ table, blobs }: StartPorts, id: string): Promise<void> {
  if (!(await findCrawl(table, id))) {
    await releaseId(table, id);
    await blobs.remove(blobFolder(id));
  }
  await table.delete([startKey(id)]);
}
