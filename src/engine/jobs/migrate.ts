import { queuedUrlOf } from '../../model/queued-url.js';
import { idOf } from '../../model/request.js';
import type { Format1Work } from '../../storage/format-1.js';
import { fromFormat1Job } from '../../storage/format-1.js';
import { format1Partition } from '../../storage/keys.js';
import type { Job } from '../../storage/rows.js';
import type { Commit } from '../commit/follow.js';
import { openingQueue } from './scanning.js';

const ROWS_PER_STEP = 2000;

/**
 * Moves a lane's frontier from format 1 into chunks. Nothing else has to change: its URL rows and segments are read as
 * they are. The old rows are deleted only once all are copied, and each step is a segment, so a kill loses nothing.
 */
export async function migrate(commit: Commit, job: Job & { kind: 'migrate' }): Promise<void> {
  const { context, revisions, discovery } = commit;
  const { table, crawl, lane } = context;
  const pk = format1Partition(crawl.id, lane);
  const rows = await table.query<Format1Work>({ pk, after: job.after, limit: ROWS_PER_STEP });
  const hasMore = rows.length === ROWS_PER_STEP;
  if (job.isCopied) {
    await table.delete(rows);
    if (hasMore) revisions.addJob(openingQueue(lane), job);
    return;
  }
  for (const { value } of rows) {
    if (value.job) revisions.addJob(openingQueue(lane), fromFormat1Job(value.job));
    if (!value.lead) continue;
    // Format 1 wrote this row before the URL row, which may therefore be missing.
    discovery.add(queuedUrlOf(value.lead), 'migrated');
    revisions.revise(idOf(value.lead), () => undefined, { requeue: true });
  }
  revisions.addJob(
    openingQueue(lane),
    hasMore ? { ...job, after: rows.at(-1)?.sk } : { kind: 'migrate', isCopied: true },
  );
}
