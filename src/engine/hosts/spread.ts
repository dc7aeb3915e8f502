import { usesBrowser } from '../../model/options.js';
import { laneOf } from '../../storage/keys.js';
import type { CrawlRow } from '../../storage/rows.js';

// A host that may have more connections than one fetcher can use is spread over several lanes, each with its share of
// them. A URL is given its lane when it is found. Should the host later need one lane, as for a `Crawl-delay`, the
// other lanes hand their URLs to its home lane.

/** A browser keeps a fetcher busy with few connections. */
const CONNECTIONS_WHILE_RENDERING = 2;

type Sizing = Pick<CrawlRow, 'settings' | 'lanes'>;

/** Over how many lanes a host may be spread. */
export function spreadOf({ settings, lanes }: Sizing): number {
  const { hostConcurrency, concurrency, delayMs, maxPagesPerHost } = settings;
  if (delayMs > 0 || maxPagesPerHost !== undefined) return 1;
  const perFetcher = usesBrowser(settings) ? Math.min(concurrency, CONNECTIONS_WHILE_RENDERING) : concurrency;
  return Math.min(lanes, Math.ceil(hostConcurrency / perFetcher));
}

/** Which of a host's lanes this one is. */
export const slotIn = ({ lanes }: Sizing, lane: number, host: string): number =>
  (lane - laneOf(host, lanes) + lanes) % lanes;

/** A lane that is not among the host's only asks it for what a rendered page loads, and does so with one connection. */
export function connectionsOf(crawl: Sizing, slot: number): number {
  const spread = spreadOf(crawl);
  return slot < spread ? Math.floor((crawl.settings.hostConcurrency + spread - 1 - slot) / spread) : 1;
}
