import { readUrls } from '../../storage/crawls.js';
import type { Row, Table } from '../../storage/ports.js';
import type { Job, UrlRow } from '../../storage/rows.js';
import { JOB_DEPTH } from '../../storage/rows.js';
import type { Commit } from '../commit/follow.js';
import type { Revision } from '../commit/revisions.js';
import type { WorkQueue } from '../frontier/queues.js';
import { CLOSING, FREE, levelQueue } from '../frontier/queues.js';

// A job that reads a crawl's URL rows takes a stretch of them, and leaves a job for the rest. A replay's stretch may
// end elsewhere. So such a job asks for every row that it is about to be listed again, changed or not.

export const ROWS_PER_JOB = 5000;

/** The order of the closing jobs. Each phase starts once the work that the one before it made is done. */
const PHASES = { gates: 0, sample: 1, sweep: 2 };

export type ClosingJob = Job & { kind: keyof typeof PHASES };

export const closingQueue = (lane: number, { kind }: ClosingJob): WorkQueue => levelQueue(CLOSING, lane, PHASES[kind]);

/** For the jobs that come before a run's first request. */
export const openingQueue = (lane: number): WorkQueue => levelQueue(FREE, lane, JOB_DEPTH);

/** The stretch of a crawl's rows that a closing job is to read. */
export async function nextStretch(
  { context, revisions }: Commit,
  job: ClosingJob,
  { table, id }: { table: Table; id: string },
): Promise<Row<UrlRow>[]> {
  const { rows, next } = await readUrls(table, id, { after: job.after, limit: ROWS_PER_JOB });
  if (next) revisions.addJob(closingQueue(context.lane, job), { ...job, after: next });
  return rows;
}

/** Has a URL requested again in a later round. */
export function force({ revisions }: Commit, row: Row<UrlRow>, round: number): void {
  const raise: Revision = (url) => (url && (url.round ?? 0) < round ? { ...url, round } : undefined);
  revisions.revise(row.sk, raise, { row, requeue: true });
}
