import type { Counts } from '../model/counts.js';
import type { Failure } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl, State } from '../model/queued-url.js';
import type { Json } from '../model/request.js';
import type { Ending } from '../model/status.js';
import type { ByteRange } from './ports.js';
import type { Tally } from './tally.js';

/** Everything that the table holds. `keys.ts` says where, and docs/format.md why. */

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
  since?: { id: string; replay?: boolean };
  createdAt: number;
  /** 0 at first, and one more with each resume. */
  run: number;
  runStartedAt: number;
  requestsBeforeRun: number;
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
  /** Changes when another lane commits, and so may have added rows to this one. */
  news: number;
}

/** Only the holder of the lease writes it. */
export interface LaneRow {
  turn: number;
  endedTurn: number;
  /** The number of the next segment. */
  seq: number;
  lease?: { holder: string; until: number };
  /** How much of the turn's quota is stored. */
  used: Counts;
  /** The last turn left hosts that are not due before this time. */
  idleUntil?: number;
  /** Workers that died since the last commit, and the last error that one left. */
  deaths: number;
  error?: string;
  /** Present while requests run singly, to find one that kills its worker. */
  inquest?: { remaining: number; running?: string; deaths: Counts };
  tally: Tally;
}

export interface RecordLocation extends ByteRange {
  lane: number;
  seq: number;
}

/** What the crawl's counts hold for a URL, so that a change can take it out again. */
export interface Standing {
  state: State;
  reason?: string;
  /** The depth from which the record's links were followed. */
  expandedAt?: number;
  leftOut?: Counts;
}

/** Any lane may improve the lead. The rest is written by commits of the lane that owns the host. */
export interface UrlRow extends QueuedUrl, Standing {
  attempts: number;
  /** Attempts of this round that count towards `maxAttempts`. */
  failures: number;
  triedRound?: number;
  triedAt?: number;
  retryAt?: number;
  /** While a retry is due: the line of the attempt that failed. */
  lastAttempt?: RecordLocation;
  record?: RecordLocation;
  /** The last segment applied to this row. */
  seq?: number;
  /** The limits have widened since its links were followed. */
  rejudge?: true;
  /** Of a redirect: the key of its target, and the version of the cookies that it was requested with. */
  redirect?: { to: string; cookies: number };
}

/** Work that comes before the seeds' level, and finds leads without a request. */
export type Job =
  | { kind: 'seeds'; blob: string; round: number }
  | { kind: 'rescan'; shard: number; after?: string; round: number; force: string[]; rejudge: boolean };

export const JOB_DEPTH = -1;

/** A row of a lane's frontier, chores or retries. */
export type Work = { depth: number; free?: true } & ({ lead: QueuedUrl; job?: never } | { job: Job; lead?: never });

export interface OriginState {
  /** Names the blob with the text of robots.txt; absent if there is none. */
  robots?: string;
  checkedAt?: number;
  /** Failed requests for robots.txt in a row, and when the next is due. */
  tries: number;
  tryAt?: number;
  /** Requests in a row that got no answer from the site itself. */
  silences: number;
  givenUp?: Failure & { until: number };
}

export interface HostRow {
  seq: number;
  run: number;
  pace: PaceState;
  origins: Record<string, OriginState>;
  counts: Counts;
}

export interface CookieRow {
  seq: number;
  cookies: string;
}

export function standingOf({ state, reason, expandedAt, leftOut }: Standing): Standing {
  return { state, reason, expandedAt, leftOut };
}

export interface PaceState {
  /** No request starts before this. */
  nextAt: number;
  /** How often the pace has been halved for a struggling host. Each good answer takes a little off. */
  strain: number;
  /** Pauses that the host asked for since it last answered well. */
  pauses: number;
  answeredAt?: number;
}
