import type { QueuedUrl } from '../model/queued-url.js';
import { queuedUrlOf } from '../model/queued-url.js';
import { segmentBlob } from './keys.js';
import type { Line, Segment, SegmentId } from './lines.js';
import { EMPTY_HEAD } from './lines.js';
import type { Blobs } from './ports.js';
import type { Job } from './rows.js';

// Segments of format 1 are never rewritten. They are plain JSON Lines, and are read as what format 2 would have held.

export const FORMAT_1_ENDING = 'jsonl';

const NEWLINE = 0x0a;

/** A frontier row of format 1. It is `engine/jobs/migrate.ts` that moves these into chunks. */
export interface Format1Work {
  lead?: QueuedUrl & { foundBy?: string };
  job?: Format1Job;
}

type Format1Job =
  { kind: 'seeds'; blob: string; round: number } | { kind: 'rescan'; round: number; force: string[]; rejudge: boolean };

/** Format 1 had a rescan for each shard. Each now covers them all, which only repeats some reading. */
export function fromFormat1Job(job: Format1Job): Job {
  return job.kind === 'seeds'
    ? { ...job, step: 'both' }
    : { kind: job.kind, round: job.round, force: job.force, rejudge: job.rejudge };
}

export function fromFormat1Line({ lead, job, ...line }: Format1Work): Line {
  return (job ? { kind: 'job', job: fromFormat1Job(job) } : { ...line, request: lead && queuedUrlOf(lead) }) as Line;
}

export async function readFormat1Segment(
  blobs: Pick<Blobs, 'read'>,
  { crawl, lane, seq }: SegmentId,
): Promise<Segment | undefined> {
  const name = segmentBlob(crawl, lane, seq, FORMAT_1_ENDING);
  const bytes = await blobs.read(name);
  if (!bytes) return undefined;
  const segment: Segment = { head: EMPTY_HEAD, lines: [] };
  try {
    let offset = bytes.indexOf(NEWLINE) + 1;
    segment.head = JSON.parse(bytes.toString('utf8', 0, offset));
    while (offset < bytes.length) {
      const end = bytes.indexOf(NEWLINE, offset) + 1;
      const line = fromFormat1Line(JSON.parse(bytes.toString('utf8', offset, end)));
      segment.lines.push({ line, location: { lane, seq, offset, length: end - offset } });
      offset = end;
    }
    return segment;
  } catch {
    return { ...segment, damaged: name };
  }
}

/** Takes a segment's number under the name that a worker of format 1 would use, so that none can commit it later. */
export async function fenceFormat1(blobs: Blobs, { crawl, lane, seq }: SegmentId): Promise<void> {
  await blobs.create(segmentBlob(crawl, lane, seq, FORMAT_1_ENDING), Buffer.from(`${JSON.stringify(EMPTY_HEAD)}\n`));
}
