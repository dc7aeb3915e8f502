import { randomUUID } from 'node:crypto';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { sum } from '../model/counts.js';
import { DamagedCrawlError } from '../model/errors.js';
import { FORMAT_1_ENDING, fromFormat1Line, readFormat1Segment } from './format-1.js';
import { segmentBlob } from './keys.js';
import type { Head, Line, Result, Segment, SegmentId, WarcLocation } from './lines.js';
import { EMPTY_HEAD, replacesRecord } from './lines.js';
import type { Blobs, ByteRange } from './ports.js';
import type { RecordLocation } from './rows.js';

// A segment's lines are gzipped in blocks, each a member of its own, so that one line can be read without the rest.
// The first member is the head, which lists the sizes of the others.

/** A line to write, with the WARC records of its `warc` and its `before.warc`. */
export interface Draft {
  line: Line;
  warc?: Buffer;
  warcBefore?: Buffer;
}

type Reader = Pick<Blobs, 'read'>;

interface Block {
  bytes: number;
  lines: number;
}

const BLOCK_CHARS = 64 * 1024;

const pack = (text: string): Buffer => gzipSync(text, { level: 1, chunkSize: (text.length >> 2) + 512 });

/** Writes the WARC, then the lines. Creating the lines is the commit point; `undefined` means another worker won it. */
export async function writeSegment(
  blobs: Blobs,
  id: SegmentId,
  head: Head,
  drafts: Draft[],
): Promise<Segment | undefined> {
  const { crawl, lane, seq } = id;
  const warc = await writeWarc(blobs, segmentBlob(crawl, lane, seq, `${randomUUID().slice(0, 8)}.warc.gz`), drafts);
  const members: Buffer[] = [];
  const blocks: Block[] = [];
  let texts: string[] = [];
  let chars = 0;
  for (const [i, { line }] of drafts.entries()) {
    const text = `${JSON.stringify(line)}\n`;
    texts.push(text);
    chars += text.length;
    if (chars < BLOCK_CHARS && i < drafts.length - 1) continue;
    const member = pack(texts.join(''));
    members.push(member);
    blocks.push({ bytes: member.length, lines: texts.length });
    [texts, chars] = [[], 0];
  }
  const bytes = Buffer.concat([pack(`${JSON.stringify({ ...head, blocks })}\n`), ...members]);
  if (!(await blobs.create(segmentBlob(crawl, lane, seq), bytes))) return undefined;
  return {
    head,
    lines: located(
      id,
      drafts.map(({ line }) => line),
      blocks,
      bytes.length,
    ),
    warc,
  };
}

async function writeWarc(blobs: Blobs, blob: string, drafts: Draft[]): Promise<Buffer> {
  const records: Buffer[] = [];
  let offset = 0;
  function append(record: Buffer): WarcLocation {
    records.push(record);
    offset += record.length;
    return { blob, offset: offset - record.length, length: record.length };
  }
  for (const { line, warc, warcBefore } of drafts) {
    if (line.kind !== 'result') continue;
    if (warc) line.warc = append(warc);
    if (warcBefore && line.before) line.before.warc = append(warcBefore);
  }
  const warc = Buffer.concat(records);
  if (warc.length > 0) await blobs.create(blob, warc);
  return warc;
}

function located({ lane, seq }: SegmentId, lines: Line[], blocks: Block[], fileBytes: number): Segment['lines'] {
  let end = fileBytes - sum(blocks.map(({ bytes }) => bytes));
  const locations = blocks.flatMap(({ bytes: length, lines: count }) => {
    end += length;
    return Array.from({ length: count }, (_, line) => ({ lane, seq, offset: end - length, length, line }));
  });
  return lines.flatMap((line, i) => (locations[i] ? { line, location: locations[i] } : []));
}

export async function readSegment(blobs: Reader, id: SegmentId): Promise<Segment> {
  const name = segmentBlob(id.crawl, id.lane, id.seq);
  const bytes = await blobs.read(name);
  const damaged: Segment = { head: EMPTY_HEAD, lines: [], damaged: name };
  if (!bytes) return (await readFormat1Segment(blobs, id)) ?? damaged;
  try {
    const text = gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }).toString();
    const [{ blocks, ...head }, ...lines] = text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    const last: Block | undefined = blocks.at(-1);
    // A cut moves the last block away from the end of the file.
    const isWhole = !last || (bytes.length > last.bytes && bytes.readUInt16BE(bytes.length - last.bytes) === 0x1f8b);
    if (isWhole) return { head, lines: located(id, lines, blocks, bytes.length) };
    // The block that is cut cannot be read by itself, so its lines count as lost.
    let left = lines.length;
    const whole = blocks.filter((block: Block, i: number) => {
      left -= block.lines;
      return left >= 0 && i < blocks.length - 1;
    });
    return { ...damaged, lines: located(id, lines, whole, 0) };
  } catch {
    return damaged;
  }
}

const blobOf = (crawl: string, { lane, seq, line }: RecordLocation): string =>
  segmentBlob(crawl, lane, seq, line === undefined ? FORMAT_1_ENDING : undefined);

/** The texts of the lines that are stored together with one. */
export async function readBlock(blobs: Reader, crawl: string, location: RecordLocation): Promise<string[]> {
  const name = blobOf(crawl, location);
  const bytes = await readBlob(blobs, name, location);
  try {
    return (location.line === undefined ? bytes : gunzipSync(bytes)).toString().split('\n');
  } catch {
    throw new DamagedCrawlError([name]);
  }
}

export function resultIn(block: string[], { line }: RecordLocation): Result {
  const parsed = JSON.parse(block[line ?? 0] ?? '');
  return line === undefined ? (fromFormat1Line(parsed) as Result) : parsed;
}

export async function readResult(blobs: Reader, crawl: string, location: RecordLocation): Promise<Result> {
  return resultIn(await readBlock(blobs, crawl, location), location);
}

/** For a blob that a row or a line points at. */
export async function readBlob(blobs: Reader, name: string, range?: ByteRange): Promise<Buffer> {
  const bytes = await blobs.read(name, range);
  if (!bytes || bytes.length < (range?.length ?? 0)) throw new DamagedCrawlError([name]);
  return bytes;
}

/** For a caller that can do without what a damaged file held. */
export function unlessDamaged(error: unknown): undefined {
  if (error instanceof DamagedCrawlError) return undefined;
  throw error;
}

/** The results of a segment that are their URLs' records from now on. */
export function recordsIn({ lines }: Segment): Result[] {
  return lines.flatMap(({ line }) =>
    line.kind === 'result' && line.request.role !== 'sitemap' && replacesRecord(line) ? line : [],
  );
}
