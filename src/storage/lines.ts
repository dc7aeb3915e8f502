import type { QueuedUrl, State } from '../model/queued-url.js';
import type { Facts, Outlinks } from '../model/reading.js';
import type { Change } from '../model/record.js';
import type { Json } from '../model/request.js';
import type { Likeness } from '../policy/likeness.js';
import { isGone } from '../policy/retries.js';
import type { HostRow } from './host-rows.js';
import type { ByteRange } from './ports.js';
import type { Counted, Job, RecordLocation } from './rows.js';

// What a segment holds. Its lines say all that applying it needs, so that a worker that takes over can do so again.

/** The first line of a segment: what the turn has learned about hosts. */
export interface Head {
  hosts: Record<string, Omit<HostRow, 'seq'>>;
  newHosts: number;
  /** Jobs for the frontier, each with the host that it waits for, if any. */
  jobs?: { host: string; job: Job }[];
  /** URLs of earlier segments whose answers, up to this time, an outage or a block has spoiled. */
  spoiled?: { ids: string[]; at: number };
}

interface AboutUrl {
  request: QueuedUrl;
  was: Counted;
  /** It was started before the page that links to it was committed, so it may have no row yet. */
  isAhead?: true;
}

interface LinkTerms {
  /** The run has as many URLs as it can use, so a job will follow the links if they are ever needed. */
  defers?: true;
  /** The host may be spread over several lanes. */
  spreads?: true;
}

export interface WarcLocation extends ByteRange {
  blob: string;
}

/** What came of a request. In state `pending` it waits for a retry, or has not been made. */
export interface Result extends AboutUrl, LinkTerms, Facts, Outlinks {
  kind: 'result';
  /** The depth whose quota it uses. */
  level: number;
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
  /** Of a redirect: it changed the cookies. */
  setsCookie?: true;
  /** The round in which to request the redirect's target again. */
  again?: number;
  data?: Json[];
  shell?: true;
  incomplete?: string;
  warc?: WarcLocation;
  /** The headers with which a later crawl asks whether the page has changed, and what the page looks like. */
  validators?: Record<string, string>;
  likeness?: Likeness;
  /** When the site last confirmed the page, if it was not asked for in this crawl. */
  confirmedAt?: number;
  change?: Change;
  /** The request said nothing about the page, so its facts, links, data and body are those of the earlier crawl. */
  kept?: true;
  /** Of a page that is `changed` or `removed`: what the earlier crawl had, copied so that this crawl stands alone. */
  before?: { title?: string; data?: Json[]; warc?: WarcLocation };
  /** It failed, and no earlier crawl knows where it leads. */
  blind?: true;
}

export type PastAttempt = Pick<Result, 'startedAt' | 'durationMs' | 'status' | 'reason' | 'message'>;

/** A stored page's links, followed again with no request. */
export interface Expansion extends AboutUrl, LinkTerms {
  kind: 'expansion';
  record: RecordLocation;
}

/** The URL's last answer was spoiled by an outage or a block, so it is asked for again as if for the first time. */
export interface Reset extends AboutUrl {
  kind: 'reset';
  /** That answer had become its record. */
  retracts: boolean;
  /** That answer is in no other line, so its request is counted here. */
  requested: boolean;
}

/** The URL goes to its host's home lane, since the host may no longer be spread. */
export interface Move extends AboutUrl {
  kind: 'move';
}

export interface JobLine {
  kind: 'job';
  job: Job;
}

export type Line = Result | Expansion | Reset | Move | JobLine;

export const EMPTY_HEAD: Head = { hosts: {}, newHosts: 0 };

/** A forced request that fails leaves a fetched page's record in place, unless the site says that the page is gone. */
export function replacesRecord(result: Result): boolean {
  if (result.state === 'pending') return false;
  return result.was.state !== 'fetched' || result.state === 'fetched' || isGone(result);
}

/** Whether a result takes a page off the quota. */
export const isNewPage = (line: Line): boolean =>
  line.kind === 'result' && line.state === 'fetched' && line.was.state !== 'fetched' && !line.request.role;

/** Every attempt of the round, up to and with this one. */
export function attemptsOf({
  history = [],
  requested,
  startedAt,
  durationMs,
  status,
  reason,
  message,
}: Result): PastAttempt[] {
  return requested ? [...history, { startedAt, durationMs, status, reason, message }] : history;
}

export interface Segment {
  head: Head;
  lines: { line: Line; location: RecordLocation }[];
  /** Its WARC, in the worker that committed or replayed it. */
  warc?: Buffer;
  /** The name of its file, if that is cut or missing. `lines` then has those that could be read. */
  damaged?: string;
}

export interface SegmentId {
  crawl: string;
  lane: number;
  seq: number;
}
