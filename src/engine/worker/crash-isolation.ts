import type { Failure } from '../../model/failure.js';
import type { CrawlRow, LaneRow } from '../../storage/rows.js';

// A page that kills its worker would kill every worker after it. So once workers die with no commit between them,
// the lane runs requests singly and names each in its row first. Only a request that was named at several deaths
// is blamed, since a single death may have had any cause. A worker that lived to report a fault of the store blames none.

const DEATHS_TO_OPEN = 2;
const DEATHS_TO_BLAME = 3;
/** Isolation covers as many requests as can be in flight, and these. */
const SPARE_REQUESTS = 16;

/** A lane that dies this often in a row has a fault that no page explains, and fails the crawl. */
const DEATHS_TO_FAIL = 25;

export const CRASH: Failure = {
  reason: 'crash',
  message: `The worker died ${DEATHS_TO_BLAME} times while this was its only request`,
};

/** A resume gives a lane that failed the crawl a new chance. */
export const isBroken = ({ deaths, diedInRun }: LaneRow, { run }: CrawlRow): boolean =>
  deaths >= DEATHS_TO_FAIL && diedInRun === run;

export function afterDeath(before: LaneRow, crawl: CrawlRow): LaneRow {
  const lane = { ...before, diedInRun: crawl.run };
  const deaths = before.deaths < DEATHS_TO_FAIL || isBroken(before, crawl) ? before.deaths + 1 : 1;
  if (lane.lease?.abandoned)
    return { ...lane, deaths, isolation: lane.isolation && { ...lane.isolation, running: undefined } };
  if (deaths < DEATHS_TO_OPEN && !lane.isolation) return { ...lane, deaths };
  const { running, deaths: named = {}, remaining = crawl.settings.concurrency + SPARE_REQUESTS } = lane.isolation ?? {};
  const blamed = running === undefined ? named : { ...named, [running]: (named[running] ?? 0) + 1 };
  return { ...lane, deaths, isolation: { remaining: Math.max(remaining, 1), deaths: blamed } };
}

export function afterCommit(lane: LaneRow, results: number): LaneRow {
  const remaining = (lane.isolation?.remaining ?? 0) - results;
  const isolation = lane.isolation && remaining > 0 ? { remaining, deaths: lane.isolation.deaths } : undefined;
  return { ...lane, deaths: 0, error: undefined, isolation };
}

export function naming(id: string): (lane: LaneRow) => LaneRow {
  return (lane) => ({ ...lane, isolation: lane.isolation && { ...lane.isolation, running: id } });
}

export const isToBlame = (lane: LaneRow, id: string): boolean => (lane.isolation?.deaths[id] ?? 0) >= DEATHS_TO_BLAME;
