import type { Counts } from '../model/counts.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl, State } from '../model/queued-url.js';
import type { Change } from '../model/record.js';
import type { Json } from '../model/request.js';
import type { Ending } from '../model/status.js';
import type { HostTrouble } from './host-rows.js';
import type { ByteRange } from './ports.js';
import type { Tally } from './tally.js';

// What the table holds about a crawl, its lanes, its URLs and its frontier. `keys.ts` says where.

/** The earlier crawl that a crawl consults. */
export interface Since {
  id: string;
  createdAt: number;
  /** Its folder, if it is not in the same store. */
  folder?: string;
  /** No request is made at all. */
  replay?: boolean;
  /** This crawl has finished, and the earlier one has been deleted since. So a resume consults the copies that it kept. */
  isGone?: boolean;
  /** The headers are the earlier crawl's, and so go only where they went there. Its cookies are taken over too. */
  inheritsHeaders?: boolean;
  /** Both crawls read a page alike and run no handlers, so an unchanged page need not be parsed again. */
  readsAlike?: boolean;
}

export interface CrawlRow {
  format: number;
  id: string;
  settings: Settings;
  lanes: number;
  /** The first few, to name the crawl by. */
  seeds: string[];
  seedCount: number;
  /** A local user gave the seeds, so their origins may be non-public. */
  trustSeeds: boolean;
  /** The crawl runs the user's code: a module's path, or `true` if it was handed to the library. */
  program?: string | true;
  /** For the stack: the exports to write at the end, and the schedule that started the crawl. */
  exports?: Json[];
  schedule?: string;
  since?: Since;
  /** Of the module's file, and whether a resume has come with another. */
  programHash?: string;
  moduleChanged?: true;
  /** The run that last gave other headers. Cookies from before it are dropped, lest they hide a new `Cookie` header. */
  headersRun?: number;
  /** The rows of `seedListKey` name all of its seeds. A crawl that began in format 1 has none. */
  listsSeeds?: true;
  createdAt: number;
  /** 0 at first, and one more with each resume. */
  run: number;
  runStartedAt: number;
  requestsBeforeRun: number;
  msBeforeRun?: number;
  /** Set to have the crawl end in this way once its turns are back. */
  wanted?: Ending;
  /** Absent while the crawl runs. */
  ended?: Ending & { at: number };
  /** The run before this one, whose end may not have been announced yet. */
  lastRun?: Pick<CrawlRow, 'run' | 'runStartedAt' | 'ended'>;
  /** The open level. */
  depth: number;
  /** By lane. Only the depth loop writes them, all in one swap, so two ticks at once cannot give a page out twice. */
  grants: Grant[];
  /** Billable units of the depth loop itself. */
  usage?: Counts;
}

export interface Grant {
  /** The turn is out until the lane's `endedTurn` reaches it. */
  turn: number;
  run: number;
  sentAt: number;
  depthLimit: number;
  /** Under `maxPages`: how many pages of each depth this turn may store. It only grows while the turn is out. */
  quota?: Counts;
  /** No request starts once the lane has made this many in all. */
  requestLimit: number;
  /** Once the lane has found this many URLs in all, the run has as many as it can use, and links are put off. */
  foundLimit: number;
  /** Some handler of the crawl has emitted something. */
  hasItems?: boolean;
  /** All other work is done, and the closing jobs of this phase may run. */
  closing?: number;
  /** Changes when another lane commits, and so may have added rows to this one. */
  news: number;
}

/** Only the holder of the lease writes it. */
export interface LaneRow {
  turn: number;
  endedTurn: number;
  /** The number of the next segment. */
  seq: number;
  /** `abandoned`: its holder gave it up after a fault of the store, for which no page is to blame. */
  lease?: { holder: string; until: number; abandoned?: true };
  /** How much of the turn's quota is stored. */
  used: Counts;
  /** The last turn left hosts that are not due before this time. */
  idleUntil?: number;
  /** Workers that died since a result was last committed, the run of the latest, and the last error that one left. */
  deaths: number;
  diedInRun?: number;
  error?: string;
  /** Present while requests run singly, to find one that kills its worker. */
  isolation?: { remaining: number; running?: string; deaths: Counts };
  tally: Tally;
  recent?: RecentRun;
}

/** What a lane has seen in one run. A resume starts it anew. */
export interface RecentRun {
  run: number;
  /** Pages in a row on which a handler threw. */
  throws: number;
  /** The last few origins that answered. If these are silent too, the network is away. */
  witnesses: string[];
  /** By host, and only the first few: a row has to stay small. */
  waits: Record<string, HostTrouble>;
}

/** Where a line of a segment is: in the gzip member at this range, or in format 1 at this range itself. */
export interface RecordLocation extends ByteRange {
  lane: number;
  seq: number;
  /** Its number in the member. */
  line?: number;
}

/** What the crawl's counts hold for a URL, so that a change can take it out again. */
export interface Counted {
  state: State;
  reason?: string;
  /** The depth from which the record's links were followed. */
  expandedAt?: number;
  leftOut?: Counts;
  /** How many its handler emitted. */
  items?: number;
  /** Names the group of errors that its handler's last one belongs to. */
  error?: string;
  shell?: true;
  incomplete?: true;
  change?: Change;
  /** A limit kept the crawl from finding this page of the earlier crawl. */
  unreached?: true;
}

/** Any lane may improve the provenance. The rest is written by the commits of the lane that the URL belongs to. */
export interface UrlRow extends QueuedUrl, Counted {
  attempts: number;
  /** Attempts of this round that count towards `maxAttempts`. */
  failures: number;
  /** Of a host that is spread over several lanes: which of them, counted from its home lane. */
  slot?: number;
  /** The segment that found it. A replay counts the same URLs as new by this. */
  foundBy?: string;
  triedRound?: number;
  triedAt?: number;
  /** When the site last confirmed the page, if it was not asked for in this crawl. */
  confirmedAt?: number;
  retryAt?: number;
  record?: RecordLocation;
  /** The latest line about it, if that did not become its record. */
  lastAttempt?: RecordLocation;
  /** The last segment applied to this row. */
  seq?: number;
  /** Its scope or the limits have widened since its links were followed. */
  rejudge?: true;
  /** Of a redirect: the key of its target, and when its answer changed the cookies, if it did. */
  redirect?: { to: string; cookieAt?: number };
  /** Its line holds the earlier crawl's copy of the page. */
  kept?: true;
  /**
   * Work that takes no request. `reset`: its last answer was spoiled by an outage or a block. `keep`, `remove`: it is a
   * page of the earlier crawl that this one has not fetched, and is now `unknown` or `removed`.
   */
  todo?: 'reset' | 'keep' | 'remove';
}

/** Work in the frontier that is not about one URL. `engine/jobs` has a file for each. */
export type Job =
  | { kind: 'seeds'; blob: string; round: number; step: 'register' | 'plant' | 'both' }
  | { kind: 'links'; record: RecordLocation; from: QueuedUrl; start: number; spreads?: true }
  | { kind: 'rescan'; after?: string; round: number; force: string[]; rejudge: boolean; mend?: boolean }
  | { kind: 'gates' | 'sample' | 'sweep'; after?: string }
  | { kind: 'migrate'; after?: string; isCopied?: true }
  | { kind: 'unpark'; host?: string }
  | { kind: 'check' };

/** The jobs that start a run come before the seeds' level. */
export const JOB_DEPTH = -1;

/** A row of the frontier: the ids of some URLs of one host and depth, or one job. */
export interface Chunk {
  depth: number;
  /** Empty if the work takes no request. */
  host: string;
  /** It cannot add to the number of fetched pages, and so needs no quota. */
  free?: true;
  ids?: string[];
  job?: Job;
  /** Of a parked chunk: the prefix of its key before. */
  parkedFrom?: string;
}

export function countedOf(row: Counted): Counted {
  const { state, reason, expandedAt, leftOut, items, error, shell, incomplete, change, unreached } = row;
  return { state, reason, expandedAt, leftOut, items, error, shell, incomplete, change, unreached };
}
