import { digest } from '../../model/request.js';
import { frontierPartition, pad } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { Chunk, Job, UrlRow } from '../../storage/rows.js';
import type { WorkQueue } from './queues.js';
import { PARKED, prefixOf } from './queues.js';

/** Two write units on DynamoDB. */
const IDS_PER_CHUNK = 54;

export type ChunkRow = Row<Chunk>;

/** What a commit has added to the frontier. */
export interface Added {
  chunks: ChunkRow[];
  urls: Row<UrlRow>[];
}

/**
 * The rows that add work to a queue. `source` names the segment that adds it. A key also has a hash of its row, so a
 * replay writes the same rows or new ones, and a key that is done with is never needed again.
 */
export function toChunks(crawl: string, source: string, queue: WorkQueue, work: string[] | Job): ChunkRow[] {
  const { lane, prefix, depth, host, free } = queue;
  const pieces: Pick<Chunk, 'ids' | 'job'>[] = Array.isArray(work)
    ? Array.from({ length: Math.ceil(work.length / IDS_PER_CHUNK) }, (_, i) => ({
        ids: work.slice(i * IDS_PER_CHUNK, (i + 1) * IDS_PER_CHUNK),
      }))
    : [{ job: work }];
  return pieces.map((piece, i) => ({
    pk: frontierPartition(crawl, lane),
    sk: `${prefix}${source}.${pad(i, 4)}.${digest(JSON.stringify(piece)).slice(0, 16)}`,
    value: { depth, host, free, ...piece },
    version: 1,
  }));
}

export const parkedPrefix = (host?: string): string => (host === undefined ? `${PARKED}#` : `${PARKED}#${host}#`);

export function parked({ pk, sk, value }: ChunkRow): ChunkRow {
  return { pk, sk: parkedPrefix(value.host) + digest(sk), value: { ...value, parkedFrom: prefixOf(sk) }, version: 1 };
}

export function unparked({ pk, sk, value: { parkedFrom, ...value } }: ChunkRow, source: string): ChunkRow {
  return { pk, sk: `${parkedFrom}${source}.${digest(sk)}`, value, version: 1 };
}
