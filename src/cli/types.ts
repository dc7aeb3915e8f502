import type { Storage } from '../local/run.js';
import type { Program } from '../model/program.js';
import type { Seed } from '../model/seeds.js';
import type { CrawlStatus } from '../model/status.js';
import type { CrawlSource } from '../results/source.js';
import type { Whereabouts } from '../results/whereabouts.js';

// A crawl is in a folder or at an API. The commands see both alike, through what `in-folder.ts` and `at-api.ts` return.

/** The crawl that a command was pointed at, in a folder or at an API. */
export interface Target {
  source: CrawlSource;
  whereabouts: Whereabouts;
  askToStop(): Promise<unknown>;
  /** Resolves once the crawl is not running. */
  follow(onProgress?: (status: CrawlStatus) => void): Promise<CrawlStatus>;
  close?(): Promise<void>;
}

export interface CrawlFlags extends Storage {
  seeds?: string;
  forceSeed?: string[];
  crawler?: string;
  api?: string;
  detach?: boolean;
  json?: boolean;
}

export interface CrawlRun {
  program: Program;
  firstSeed?: Seed;
  flags: CrawlFlags;
  /** Stops the crawl, resumably. */
  signal: AbortSignal;
  onProgress(status: CrawlStatus): void;
}

export interface RunResult {
  status: CrawlStatus;
  whereabouts: Whereabouts;
  /** What names the crawl to other commands. */
  out: string;
}
