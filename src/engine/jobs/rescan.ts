import pMap from 'p-map';
import { idOf } from '../../model/request.js';
import { readUrls } from '../../storage/crawls.js';
import type { Result, SegmentId } from '../../storage/lines.js';
import type { Blobs } from '../../storage/ports.js';
import type { Job, RecordLocation } from '../../storage/rows.js';
import { readBlob, readSegment, unlessDamaged } from '../../storage/segment.js';
import type { Commit } from '../commit/follow.js';
import type { Revision } from '../commit/revisions.js';
import type { Context } from '../context.js';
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
    if (isAsked || (job.mend && record && (await lostIn(context, record)).isLost(row.sk)))
      force(commit, row, job.round);
    if (job.rejudge && (leftOut?.['too-deep'] || leftOut?.excluded))
      revisions.revise(row.sk, rejudge, { row, requeue: true });
  }
}

interface Losses {
  isLost(id: string): boolean;
}

const NO_LOSSES: Losses = { isLost: () => false };

/** By turn, and then by segment. Each segment is read once. */
const checked = new WeakMap<Context, Map<string, Losses>>();

/** Which of a segment's records can no longer be read, for a file of it that is cut or missing. */
async function lostIn(context: Context, { lane, seq }: RecordLocation): Promise<Losses> {
  const known = checked.get(context) ?? new Map<string, Losses>();
  checked.set(context, known);
  const losses =
    known.get(`${lane}.${seq}`) ?? (await findLosses(context.blobs, { crawl: context.crawl.id, lane, seq }));
  known.set(`${lane}.${seq}`, losses);
  return losses;
}

async function findLosses(blobs: Blobs, id: SegmentId): Promise<Losses> {
  const segment = await readSegment(blobs, id);
  const results = segment.lines.flatMap(({ line }) => (line.kind === 'result' ? line : []));
  const hasBody = async ({ warc }: Result): Promise<boolean> =>
    !warc ||
    (await readBlob(blobs, warc.blob, { offset: warc.offset + warc.length - 1, length: 1 }).catch(unlessDamaged)) !==
      undefined;
  const last = results.findLast(({ warc }) => warc);
  if (!segment.damaged && (!last || (await hasBody(last)))) return NO_LOSSES;
  const whole = await pMap(results, async (result) => ((await hasBody(result)) ? idOf(result.request) : ''), {
    concurrency: 16,
  });
  return { isLost: (url) => !whole.includes(url) };
}
