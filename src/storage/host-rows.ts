import type { Counts } from '../model/counts.js';
import type { Failure } from '../model/failure.js';
import type { Trouble } from '../model/status.js';
import type { Likeness } from '../policy/likeness.js';

// What the table holds about hosts, and about the sessions with them.

export interface OriginState {
  /** Names the blob with the text of robots.txt; absent if there is none. */
  robots?: string;
  checkedAt?: number;
  /** Failed requests for robots.txt in a row, and when the next is due. */
  tries: number;
  tryAt?: number;
  givenUp?: Failure & { until: number };
}

export interface PaceState {
  /** No request starts before this. */
  nextAt: number;
  /** How often the pace has been halved for a struggling host. Each good answer takes a little off. */
  strain: number;
  answeredAt?: number;
}

/** Why a host gives no pages for now. */
export interface HostTrouble {
  reason: Trouble;
  message: string;
  since: number;
  /** It has gone on long enough for the host's work to be parked. */
  isLasting?: true;
  givenUp?: true;
}

/** An answer that may say more about the host than about its URL. */
export interface Symptom {
  url: string;
  likeness: Likeness;
  message: string;
  retryAfterMs?: number;
}

/** A page to ask for again, and what it gave. */
export interface Control {
  url: string;
  likeness?: Likeness;
  /** In a recrawl, which downloads only what has changed: the headers that ask whether it is still the same. */
  conditions?: Record<string, string>;
}

/** `engine/hosts/health.ts` explains these. */
export interface HealthState {
  suspects: { id: string; at: number; likeness: Likeness }[];
  controls: Control[];
  /** Alike answers that proved to be the site's own, and how often. */
  harmless: { likeness: Likeness; checks: number }[];
  doubt?: Symptom & { isUrgent: boolean };
  /** `control` is the page to ask for at `checkAt`. */
  trouble?: HostTrouble & { symptom: Symptom; control?: string; checkAt: number };
  /** The last trouble, until a page has been served after it. */
  recovered?: { likeness: Likeness; since: number; at: number };
}

export interface HostRow {
  seq: number;
  run: number;
  pace: PaceState;
  origins: Record<string, OriginState>;
  health?: HealthState;
  /** A `check` job for the host is in the frontier. */
  hasCheck?: boolean;
  counts: Counts;
}

/** What all lanes share of one registrable domain. */
export interface SessionRow {
  cookies: string;
  storage?: Record<string, Record<string, string>>;
  changedAt?: number;
  /** The crawl's `headersRun` when this was written. */
  headersRun?: number;
  /** By host: the end of a pause that it asked for. */
  pauses?: Record<string, number>;
  /** How often `login` has run, and for which origins. */
  logins?: number;
  origins?: string[];
  /** The number of the latest login whose session is known to be lost. */
  lost?: number;
  /** How often the password has been tried, and how often it had been when a page was last served. */
  tries?: number;
  triesWhenServed?: number;
  /** The lane that is running it now, and until when the others wait for that. */
  claim?: { lane: number; until: number };
}

/** What all lanes share of a host from which the rendered pages of other domains load. */
export interface ThirdPartyRow {
  /** When the next request may start. */
  nextAt: number;
  /** By the id of each request that is under way: when it will have timed out. */
  open: Record<string, number>;
}
