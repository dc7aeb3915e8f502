import pMap from 'p-map';
import { idOf } from '../../model/request.js';
import type { Result, SegmentId } from '../../storage/lines.js';
import type { Blobs } from '../../storage/ports.js';
import type { RecordLocation } from '../../storage/rows.js';
import { readBlob, readSegment, unlessDamaged } from '../../storage/segment.js';
import type { Context } from '../context.js';

/** The ids of the URLs whose records in a segment can still be read. */
type Readable = Set<string> | 'all';

/** By turn, and then by segment, so that a turn reads each segment once. */
const checked = new WeakMap<Context, Map<string, Readable>>();

/** Whether a URL's record can no longer be read, because a file of its segment is cut or missing. */
export async function isLost(context: Context, id: string, { lane, seq }: RecordLocation): Promise<boolean> {
  const segments = checked.get(context) ?? new Map<string, Readable>();
  checked.set(context, segments);
  const name = `${lane}.${seq}`;
  const readable = segments.get(name) ?? (await readableIn(context.blobs, { crawl: context.crawl.id, lane, seq }));
  segments.set(name, readable);
  return readable !== 'all' && !readable.has(id);
}

async function readableIn(blobs: Blobs, id: SegmentId): Promise<Readable> {
  async function hasItsBody({ warc }: Result): Promise<boolean> {
    if (!warc) return true;
    const lastByte = { offset: warc.offset + warc.length - 1, length: 1 };
    return (await readBlob(blobs, warc.blob, lastByte).catch(unlessDamaged)) !== undefined;
  }
  const segment = await readSegment(blobs, id);
  const results = segment.lines.flatMap(({ line }) => (line.kind === 'result' ? line : []));
  const last = results.findLast(({ warc }) => warc);
  if (!segment.damaged && (!last || (await hasItsBody(last)))) return 'all';
  const areWhole = await pMap(results, hasItsBody, { concurrency: 16 });
  return new Set(results.filter((_, i) => areWhole[i]).map(({ request }) => idOf(request)));
}
