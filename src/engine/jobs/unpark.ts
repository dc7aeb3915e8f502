import { frontierPartition } from '../../storage/keys.js';
import type { Chunk, Job } from '../../storage/rows.js';
import type { Commit } from '../commit/follow.js';
import { parkedPrefix, unparked } from '../frontier/chunks.js';
import { dueJobQueue } from '../frontier/queues.js';

const CHUNKS_PER_JOB = 500;

/** Brings back the work of a host that has recovered, or after a resume that of all hosts. */
export async function unpark({ context, revisions }: Commit, job: Job & { kind: 'unpark' }): Promise<void> {
  const { table, crawl, lane, clock } = context;
  const range = { pk: frontierPartition(crawl.id, lane), prefix: parkedPrefix(job.host), limit: CHUNKS_PER_JOB };
  const rows = await table.query<Chunk>(range);
  const back = rows.map((row) => unparked(row, revisions.source));
  await table.put(back);
  await table.delete(rows);
  revisions.addChunks(back);
  if (rows.length === CHUNKS_PER_JOB) {
    revisions.addJob(dueJobQueue(lane, clock.now()), job);
  }
}
