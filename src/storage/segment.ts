import { randomUUID } from 'node:crypto';
import type { QueuedUrl, State } from '../model/queued-url.js';
import type { Facts, Outlinks } from '../model/reading.js';
import type { Change } from '../model/record.js';
import type { Json } from '../model/request.js';
import { segmentBlob } from './keys.js';
import type { Blobs, ByteRange } from './ports.js';
import type { CookieRow, HostRow, Job, RecordLocation, Standing } from './rows.js';

/** The first line of a segment: the state of the hosts and cookies that changed. */
export interface Head {
  hosts: Record<string, Omit<HostRow, 'seq'>>;
  cookies: Record<string, Omit<CookieRow, 'seq'>>;
  newHosts: number;
}

interface LineBase {
  /** The sort key of the work row that this line uses up, and that row's depth. */
  work: string;
  level: number;
}

/** What came of a request. In state `pending` it waits for a retry. */
export interface Result extends LineBase, Facts, Outlinks {
  kind: 'result';
  lead: QueuedUrl;
  was: Standing;
  state: State;
  /** Whether a request was sent. */
  requested: boolean;
  attempts: number;
  failures: number;
  startedAt: number;
  durationMs?: number;
  retryAt?: number;
  /** The earlier attempts of this round. */
  history?: PastAttempt[];
  status?: number;
  reason?: string;
  message?: string;
  location?: string;
  /** The version of the cookies that a redirected request was sent with. */
  cookies?: number;
  /** The round in which to request the redirect's target again. */
  again?: number;
  data?: Json[];
  /** With `change: 'unknown'`, this and the facts, links and data are those of the earlier copy. */
  warc?: WarcLocation;
  change?: Change;
  /** Of a page that is `changed` or `removed`: what the earlier crawl had, copied so that this crawl stands alone. */
  before?: { title?: string; data?: Json[]; warc?: WarcLocation };
}

export interface WarcLocation extends ByteRange {
  blob: string;
}

export type PastAttempt = Pick<Result, 'startedAt' | 'durationMs' | 'status' | 'reason' | 'message'>;

/** A stored page's links, followed again with no request. */
export interface Expansion extends LineBase {
  kind: 'expansion';
  lead: QueuedUrl;
  was: Standing;
  record: RecordLocation;
}

export interface JobLine extends LineBase {
  kind: 'job';
  job: Job;
}

export type Line = Result | Expansion | JobLine;

export interface Segment {
  head: Head;
  lines: { line: Line; place: RecordLocation }[];
  /** Its WARC, in the worker that committed or replayed it. */
  warc?: Buffer;
}

export interface SegmentId {
  crawl: string;
  lane: number;
  seq: number;
}

export const EMPTY_HEAD: Head = { hosts: {}, cookies: {}, newHosts: 0 };

const NEWLINE = 0x0a;

/** Writes the WARC, then the lines. Creating the lines is the commit point; `undefined` means another worker won it. */
export async function writeSegment(
  blobs: Blobs,
  { crawl, lane, seq }: SegmentId,
  head: Head,
  entries: { line: Line; warc?: Buffer }[],
): Promise<Segment | undefined> {
  const blob = segmentBlob(crawl, lane, seq, `${randomUUID().slice(0, 8)}.warc.gz`);
  const records: Buffer[] = [];
  let warcLength = 0;
  for (const { line, warc } of entries) {
    if (!warc || line.kind !== 'result') continue;
    line.warc = { blob, offset: warcLength, length: warc.length };
    warcLength += warc.length;
    records.push(warc);
  }
  const warc = Buffer.concat(records);
  if (warc.length > 0) await blobs.create(blob, warc);

  const texts = [`${JSON.stringify(head)}\n`];
  let offset = Buffer.byteLength(texts.join(''));
  const lines = entries.map(({ line }) => {
    const text = `${JSON.stringify(line)}\n`;
    const place = { lane, seq, offset, length: Buffer.byteLength(text) };
    offset += place.length;
    texts.push(text);
    return { line, place };
  });
  const won = await blobs.create(segmentBlob(crawl, lane, seq), Buffer.from(texts.join('')));
  return won ? { head, lines, warc } : undefined;
}

export async function readSegment(blobs: Pick<Blobs, 'read'>, { crawl, lane, seq }: SegmentId): Promise<Segment> {
  const bytes = await readBlob(blobs, segmentBlob(crawl, lane, seq));
  let offset = bytes.indexOf(NEWLINE) + 1;
  const segment: Segment = { head: JSON.parse(bytes.toString('utf8', 0, offset)), lines: [] };
  while (offset < bytes.length) {
    const end = bytes.indexOf(NEWLINE, offset) + 1;
    const line: Line = JSON.parse(bytes.toString('utf8', offset, end));
    segment.lines.push({ line, place: { lane, seq, offset, length: end - offset } });
    offset = end;
  }
  return segment;
}

export async function readResult(blobs: Pick<Blobs, 'read'>, crawl: string, place: RecordLocation): Promise<Result> {
  return JSON.parse(String(await readBlob(blobs, segmentBlob(crawl, place.lane, place.seq), place)));
}

/** For a blob that a row points at. */
export async function readBlob(blobs: Pick<Blobs, 'read'>, name: string, range?: ByteRange): Promise<Buffer> {
  const bytes = await blobs.read(name, range);
  if (!bytes) throw new Error(`The crawl's file ${name} is missing`);
  return bytes;
}

/** A forced request that fails, or waits for a retry, leaves a fetched page's record in place. */
export function replacesRecord({ state, was }: Result): boolean {
  if (state === 'pending') return false;
  return was.state !== 'fetched' || state === 'fetched' || state === 'redirected';
}

/** The results of a segment that are their URLs' records from now on. */
export function recordsIn({ lines }: Segment): Result[] {
  return lines.flatMap(({ line }) =>
    line.kind === 'result' && line.lead.role !== 'sitemap' && replacesRecord(line) ? line : [],
  );
}
