import { sum } from '../model/counts.js';
import { toMs } from '../model/duration.js';
import type { CrawlRow, LaneRow } from '../storage/rows.js';
import { recentIn } from './commit/ledger.js';

// The limits of a run that both the depth loop and the workers keep to.

/** On so many pages in a row a handler may throw, before any has emitted anything. */
export const THROWS_TO_STOP = 20;

export function lookAheadOf({ settings }: CrawlRow): number {
  return Math.min(settings.lookAhead ?? Infinity, settings.maxPages === undefined ? Infinity : 1);
}

/** When `maxDuration` is spent. */
export const deadlineOf = ({ settings: { maxDuration }, runStartedAt }: CrawlRow): number =>
  maxDuration === undefined ? Infinity : runStartedAt + toMs(maxDuration);

export const hasItems = (lanes: LaneRow[]): boolean => lanes.some(({ tally }) => tally.totals.items);

/** `othersHaveItems`: lanes that are not among these have emitted something. */
export function handlersAreBroken(crawl: CrawlRow, lanes: LaneRow[], othersHaveItems = false): boolean {
  return (
    !othersHaveItems && !hasItems(lanes) && sum(lanes.map((lane) => recentIn(lane, crawl).throws)) >= THROWS_TO_STOP
  );
}
