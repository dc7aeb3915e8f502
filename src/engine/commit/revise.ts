import { urlKey } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { UrlRow, Work } from '../../storage/rows.js';
import { nextVersion } from '../../storage/table.js';
import type { Context } from '../context.js';
import { needsWork, sameKey, workKey, workRow } from '../frontier/work.js';

export interface Revision {
  id: string;
  /** Returns `undefined` to leave the row alone. It may be shown its own result. */
  change(url: UrlRow | undefined): UrlRow | undefined;
  /** Called once, with the row as it then stands. */
  done?(url: UrlRow | undefined): void;
}

/**
 * The only way in which URL rows change. The work row that the new URL row calls for is written first, so a
 * crash in between leaves a spare work row and never a lost URL. Returns the work rows that it added.
 * `guesses` are the rows as last seen: a wrong one only costs a refused swap.
 */
export async function revise(
  { table, crawl }: Context,
  revisions: Revision[],
  guesses?: (Row<UrlRow> | undefined)[],
): Promise<Row<Work>[]> {
  const added: Row<Work>[] = [];
  for (let open = revisions, known = guesses; open.length > 0; known = undefined) {
    const rows = known ?? (await table.get<UrlRow>(open.map(({ id }) => urlKey(crawl.id, id))));
    const writes: { revision: Revision; row: Row<UrlRow> }[] = [];
    const work: Row<Work>[] = [];
    for (const [i, revision] of open.entries()) {
      const { id } = revision;
      const before = rows[i]?.value;
      const after = revision.change(before);
      if (!after) {
        revision.done?.(before);
        continue;
      }
      writes.push({ revision, row: nextVersion(urlKey(crawl.id, id), rows[i], after) });
      if (!needsWork(after)) continue;
      const key = workKey(crawl, id, after);
      const isQueued = before && needsWork(before) && sameKey(key, workKey(crawl, id, before));
      if (!isQueued) work.push(workRow(key, after));
    }
    if (writes.length === 0) break;

    await table.put(work);
    const written = await table.swap(writes.map(({ row }) => row));

    for (const row of work) added.push(row);
    open = [];
    for (const [i, { revision, row }] of writes.entries()) {
      if (written[i]) revision.done?.(row.value);
      else open.push(revision);
    }
  }
  return added;
}
