import type { Ending, HostWait, Trouble } from '../../model/status.js';
import type { CrawlRow, LaneRow } from '../../storage/rows.js';
import { recentIn } from '../commit/ledger.js';

/** When several hosts were given up, the first of these that any has is the crawl's reason. */
const WAIT_REASONS: Trouble[] = ['logged-out', 'blocked', 'unreachable'];

/** The hosts that the crawl's present run is waiting for, or has given up. */
export function waitsOf(crawl: CrawlRow, lanes: LaneRow[]): HostWait[] {
  const waits = new Map(lanes.flatMap((lane) => Object.entries(recentIn(lane, crawl).waits)));
  return Array.from(waits, ([host, { reason, message, since, givenUp }]) => ({
    host,
    reason,
    message,
    since: new Date(since).toISOString(),
    givenUp,
  }));
}

/** For a run whose only work left is that of hosts which it has given up. */
export function givingUp(crawl: CrawlRow, lanes: LaneRow[]): Ending {
  const waits = waitsOf(crawl, lanes);
  return {
    state: 'stopped',
    reason: WAIT_REASONS.find((one) => waits.some(({ reason }) => reason === one)) ?? 'unreachable',
  };
}

/** When the present run's last stored request ended. That stands for the end of a run that was killed. */
export function lastActiveAt({ runStartedAt }: CrawlRow, lanes: LaneRow[]): number {
  return Math.max(runStartedAt, ...lanes.flatMap(({ tally }) => Object.values(tally.levels).map(({ to = 0 }) => to)));
}
