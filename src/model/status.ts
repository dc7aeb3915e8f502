import type { Counts } from './counts.js';
import type { Settings } from './options.js';
import type { State } from './queued-url.js';
import type { Change } from './record.js';

export type CrawlState = 'running' | 'finished' | 'stopped' | 'failed';

export interface Ending {
  state: Exclude<CrawlState, 'running'>;
  /**
   * Finished: `complete` or `max-pages`. Failed: `error`. Stopped: `requested`, `killed`, `ceiling`, `max-duration`,
   * `unreachable`, `blocked`, `logged-out` or `handler`.
   */
  reason: string;
  message?: string;
}

/** Why a host gives no pages for now. */
export type Trouble = 'unreachable' | 'blocked' | 'logged-out';

/** A host that the crawl is waiting for, or has given up waiting for. */
export interface HostWait {
  host: string;
  reason: Trouble;
  message: string;
  since: string;
  /** `maxWait` has run out. */
  givenUp?: true;
}

/** Pages on which the user's code failed in the same way. */
export interface ErrorGroup {
  /** Of the first of them, with the file and line. */
  message: string;
  url: string;
  pages: number;
}

export interface CrawlStatus {
  id: string;
  state: CrawlState;
  /** Why it ended: one of the reasons of an `Ending`. */
  reason?: string;
  message?: string;
  /** It has been asked to stop, and is committing what it has. */
  stopping?: true;
  /** The open level. */
  depth: number;
  /** The first few. */
  seeds: string[];
  seedCount: number;
  labels: Record<string, string>;
  createdAt: string;
  endedAt?: string;
  /** Of the latest run, a resume being a new one. */
  durationMs: number;
  /** Of all runs together. */
  totalDurationMs: number;
  /** Records, by state. */
  counts: Record<State, number>;
  /** The earlier crawl that this one consults. */
  since?: string;
  /** With `since`: pages, by how they compare. */
  changes?: Record<Change, number>;
  /** What handlers emitted, over all records. */
  items: number;
  /** Fetched pages that were not rendered, and whose HTML is only a shell for scripts. */
  shells: number;
  /** Rendered pages that lack some of what they would show. Their records say why. */
  incomplete: number;
  /** The most frequent first. */
  errors: ErrorGroup[];
  /** A resume came with another crawler module, so earlier pages keep the data of the earlier one. */
  moduleChanged?: true;
  waits: HostWait[];
  /** Only in the status that a local run returns: why its webhook was not delivered. */
  webhookError?: string;
  requests: number;
  /** Of bodies, decompressed. */
  bytes: number;
  /** Failed and skipped records, by reason. */
  reasons: Counts;
  /** Links that were not followed, by reason. A link counts once for each page that it is on. */
  leftOut: Counts;
  levels: { depth: number; pages: number; durationMs: number }[];
  hostCount: number;
  /** The busiest. */
  hosts: ({ host: string; requests?: number } & Partial<Record<State, number>>)[];
  /** The first of the seeds that gave no page. */
  barrenSeeds: { seed: string; why: string }[];
  /** Billable units on AWS. */
  usage: Counts;
  /** Of a crawl on a stack: its `usage` at list prices. */
  estimatedCostUsd?: number;
  /** Without secrets. */
  options: Settings;
}
