import { readUrls } from '../../storage/crawls.js';
import type { Job } from '../../storage/rows.js';
import type { Commit } from '../commit/follow.js';
import type { Revision } from '../commit/revisions.js';
import { isLost } from './damage.js';
import { force, openingQueue, ROWS_PER_JOB } from './scanning.js';

/** After a resume: finds the requests to force, and the pages whose links the wider limits may now let in. */
export async function rescan(commit: Commit, job: Job & { kind: 'rescan' }): Promise<void> {
  const { context, revisions } = commit;
  const { rows, next } = await readUrls(context.table, context.crawl.id, { after: job.after, limit: ROWS_PER_JOB });
  if (next) revisions.addJob(openingQueue(context.lane), { ...job, after: next });
  const rejudge: Revision = (url) => (url && !url.rejudge ? { ...url, rejudge: true } : undefined);
  for (const row of rows) {
    const { state, reason = '', leftOut, record } = row.value;
    const isAsked = job.force.includes(state) || (state === 'skipped' && job.force.includes(reason));
    if (isAsked || (job.mend && record && (await isLost(context, row.sk, record)))) force(commit, row, job.round);
    if (job.rejudge && (leftOut?.['too-deep'] || leftOut?.excluded))
      revisions.revise(row.sk, rejudge, { row, requeue: true });
  }
}
