import type { Batch, CrawlSource } from './source.js';

/** Each batch from a cursor on, with its own cursor. Reads one batch ahead. */
export async function* walk(source: CrawlSource, from?: string): AsyncGenerator<Batch & { cursor?: string }> {
  let cursor = from;
  for (let coming: Promise<Batch> | undefined = source.batch(cursor); coming; ) {
    const batch: Batch = await coming;
    coming = batch.next === undefined ? undefined : source.batch(batch.next);
    coming?.catch(() => {});
    yield { ...batch, cursor };
    cursor = batch.next;
  }
}
