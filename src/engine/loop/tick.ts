import { type Counts, sum } from '../../model/counts.js';
import type { Ending } from '../../model/status.js';
import { FORMAT } from '../../model/version.js';
import { readCrawl, readLanes } from '../../storage/crawls.js';
import type { Ports, Table, TurnMessage } from '../../storage/ports.js';
import { type CrawlRow, type Grant, JOB_DEPTH, type LaneRow } from '../../storage/rows.js';
import { nextVersion } from '../../storage/table.js';
import { toChunks } from '../frontier/chunks.js';
import { openingQueue } from '../jobs/scanning.js';
import { deadlineOf, handlersAreBroken, hasItems, lookAheadOf } from '../run-limits.js';
import type { Timing } from '../timing.js';
import { isBroken } from '../worker/crash-isolation.js';
import { givingUp } from './ending.js';
import { shareOut } from './quota.js';
import { type Front, readDemand, readFront, readRest } from './survey.js';

const NO_LIMIT = Number.MAX_SAFE_INTEGER;
/** The frontier may hold this many URLs more than the run could fetch. */
const SPARE_URLS = 10_000;

export interface Tick {
  crawl: CrawlRow;
  /** As read at the start of the tick. */
  lanes: LaneRow[];
  /** The open level changed. */
  advanced: boolean;
  turnsOut: number;
  /** When a lane that was given no turn will have something to do. */
  wakeAt?: number;
}

/**
 * One round of the depth loop: finds the open level, hands out turns, sends overdue ones again, and ends the crawl.
 * Any number may run at once or die at any step, since all that a tick decides is one swap of the crawl row.
 */
export async function tick(ports: Ports, id: string, { resendMs }: Pick<Timing, 'resendMs'>): Promise<Tick> {
  const { table, queue, clock } = ports;
  for (;;) {
    const row = await readCrawl(table, id);
    const before = row.value;
    const lanes = await readLanes(table, before);
    if (before.ended) return { crawl: before, lanes, advanced: false, turnsOut: 0 };

    const now = clock.now();
    const { crawl, wakeAt } = await plan(table, before, lanes, now);
    const messages: TurnMessage[] = [];
    const grants = crawl.grants.map((grant, lane) => {
      if (crawl.ended || !needsSending(grant, lanes[lane], now, resendMs)) return grant;
      messages.push({ crawl: id, lane, turn: grant.turn });
      return { ...grant, sentAt: now };
    });
    const after = { ...crawl, grants };
    const isSame = JSON.stringify(after) === JSON.stringify(before);
    if (!isSame && !(await table.swap([nextVersion(row, row, after)]))[0]) continue;
    await queue.send(messages);
    const turnsOut = grants.filter((grant, lane) => isOut(grant, lanes[lane])).length;
    return { crawl: after, lanes, advanced: after.depth !== before.depth, turnsOut, wakeAt };
  }
}

const isOut = (grant: Grant | undefined, lane: LaneRow | undefined): boolean =>
  (grant?.turn ?? 0) > (lane?.endedTurn ?? 0);

function needsSending(grant: Grant, lane: LaneRow | undefined, now: number, resendMs: number): boolean {
  const leasedUntil = lane?.lease?.until ?? 0;
  if (!isOut(grant, lane) || leasedUntil > now) return false;
  return grant.sentAt <= leasedUntil || now >= grant.sentAt + resendMs;
}

const total = (lanes: LaneRow[], pick: (lane: LaneRow) => number | undefined): number =>
  sum(lanes.map((lane) => pick(lane) ?? 0));

const movesOf = (lanes: LaneRow[]): number => total(lanes, ({ tally }) => tally.moves);

const unstored = ({ settings }: CrawlRow, lanes: LaneRow[]): number =>
  (settings.maxPages ?? Infinity) - total(lanes, ({ tally }) => tally.states.fetched);

interface Plan {
  crawl: CrawlRow;
  wakeAt?: number;
}

async function plan(table: Table, crawl: CrawlRow, lanes: LaneRow[], now: number): Promise<Plan> {
  const out = crawl.grants.filter((grant, lane) => isOut(grant, lanes[lane]));
  const isIdle = out.length === 0;
  const end = (ending: Ending): Plan => ({ crawl: { ...crawl, wanted: undefined, ended: { ...ending, at: now } } });
  const stop = (reason: string): Plan => {
    const wanted: Ending = { state: 'stopped', reason };
    return isIdle ? end(wanted) : { crawl: { ...crawl, wanted } };
  };
  const broken = lanes.find((lane) => isBroken(lane, crawl));
  if (broken) return end({ state: 'failed', reason: 'error', message: broken.error ?? 'Its workers keep dying' });
  if (crawl.wanted) return isIdle ? end(crawl.wanted) : { crawl };
  if (crawl.format < FORMAT) return { crawl: await upgrade(table, crawl, isIdle), wakeAt: isIdle ? now : undefined };
  // A turn of an earlier run may yet store pages under that run's limits.
  if (out.some((grant) => grant.run !== crawl.run)) return { crawl };
  if (handlersAreBroken(crawl, lanes)) return stop('handler');

  const pagesLeft = unstored(crawl, lanes);
  const allFronts = await Promise.all(lanes.map((_, lane) => readFront(table, crawl, lane)));
  const fronts = pagesLeft > 0 ? allFronts : allFronts.map(freePartOf);
  let phases: number[] = [];
  if (isIdle && !fronts.some(hasWork)) {
    const rest = await readRest(table, crawl);
    if (rest.isParked) return end(givingUp(crawl, lanes));
    const isCut = pagesLeft <= 0 && allFronts.some(hasWork);
    if (Math.min(...rest.phases) === Infinity)
      return end({ state: 'finished', reason: isCut ? 'max-pages' : 'complete' });
    phases = rest.phases;
  }
  if (now >= deadlineOf(crawl) && fronts.some(hasWork)) return stop('max-duration');
  const requestsLeft = crawl.settings.ceiling + crawl.requestsBeforeRun - total(lanes, ({ tally }) => tally.requests);
  if (requestsLeft <= 0 && phases.length === 0) return isIdle ? stop('ceiling') : { crawl };

  const depth = await openLevel(table, crawl, lanes, fronts, isIdle);
  const depthLimit =
    depth === JOB_DEPTH ? depth : Math.min(depth + lookAheadOf(crawl), crawl.settings.maxDepth ?? NO_LIMIT);
  const quotas = await readQuotas(table, crawl, lanes, fronts, { depth, depthLimit, now });
  const busyLanes = fronts.filter(hasWork).length || 1;
  const waiting = total(lanes, ({ tally }) => tally.found - sum(Object.values(tally.states)));
  const room = Math.min(requestsLeft, pagesLeft) + SPARE_URLS - waiting;
  const commits = total(lanes, (lane) => lane.seq);

  let wakeAt = deadlineOf(crawl);
  const grants = crawl.grants.map((grant, index): Grant => {
    const [lane, front] = [lanes[index], fronts[index]];
    if (!lane || !front) return grant;
    const quota = quotas?.[index];
    const terms = {
      depthLimit,
      quota,
      requestLimit: lane.tally.requests + Math.ceil(requestsLeft / busyLanes),
      // Rounded, so that it does not change the row with every commit.
      foundLimit: Math.round((lane.tally.found + room / busyLanes) / 1000) * 1000,
      hasItems: hasItems(lanes),
      news: commits - lane.seq,
    };
    if (isOut(grant, lane))
      return { ...grant, ...terms, requestLimit: Math.max(terms.requestLimit, grant.requestLimit) };
    const closing = phases[index] === Math.min(...phases) ? phases[index] : undefined;
    const isAsLeft = grant.run === crawl.run && grant.news === terms.news && grant.depthLimit === depthLimit;
    const dueAt =
      closing === undefined
        ? Math.max(nextWorkAt(front, depthLimit, quota, now), isAsLeft ? (lane.idleUntil ?? 0) : 0)
        : now;
    if (dueAt <= now) return { turn: grant.turn + 1, run: crawl.run, sentAt: 0, closing, ...terms };
    wakeAt = Math.min(wakeAt, dueAt);
    return grant;
  });
  return { crawl: { ...crawl, depth, grants }, wakeAt: wakeAt < Infinity ? wakeAt : undefined };
}

/**
 * Calls back the turns of a crawl of format 1, which its own workers obey too. Once they are all back, the format is
 * raised, which keeps those workers out, and each lane's first job moves its frontier.
 */
async function upgrade(table: Table, crawl: CrawlRow, isIdle: boolean): Promise<CrawlRow> {
  if (!isIdle) return { ...crawl, grants: crawl.grants.map((grant) => ({ ...grant, run: -1 })) };
  await table.put(
    crawl.grants.flatMap((_, lane) => toChunks(crawl.id, 'upgrade', openingQueue(lane), { kind: 'migrate' })),
  );
  return { ...crawl, format: FORMAT, depth: JOB_DEPTH };
}

const hasWork = (front: Front): boolean =>
  front.retries.length > 0 || Math.min(front.pagesDepth, front.freeDepth) < Infinity;

/** What is left to do when the page limit is met. */
function freePartOf(front: Front): Front {
  return { ...front, pagesDepth: Infinity, retries: front.retries.filter((retry) => retry.free) };
}

/**
 * The shallowest level that has work. While turns are out the lanes are not read at one instant, and a URL on its way
 * from one to another may be missed. So the level then rises by one at most, and only if no work moved meanwhile.
 */
async function openLevel(
  table: Table,
  crawl: CrawlRow,
  lanes: LaneRow[],
  fronts: Front[],
  isIdle: boolean,
): Promise<number> {
  const shallowest = Math.min(...fronts.flatMap((front) => [front.pagesDepth, front.freeDepth]));
  if (shallowest === Infinity) return Math.max(crawl.depth, isIdle ? 0 : JOB_DEPTH);
  const isExact = isIdle || (lookAheadOf(crawl) === Infinity && crawl.depth > JOB_DEPTH);
  if (isExact || shallowest <= crawl.depth) return shallowest;
  return movesOf(await readLanes(table, crawl)) === movesOf(lanes) ? crawl.depth + 1 : crawl.depth;
}

async function readQuotas(
  table: Table,
  crawl: CrawlRow,
  lanesBefore: LaneRow[],
  fronts: Front[],
  level: { depth: number; depthLimit: number; now: number },
): Promise<Counts[] | undefined> {
  if (crawl.settings.maxPages === undefined) return undefined;
  const demands = await Promise.all(fronts.map((front, lane) => readDemand(table, crawl, lane, front, level)));
  // A commit raises its counts before it deletes its rows, so counts that are read after the rows miss no page.
  const lanes = await readLanes(table, crawl);
  const claims = demands.map((demand, index) => {
    const [grant, lane] = [crawl.grants[index], lanes[index]];
    if (!grant || !isOut(grant, lanesBefore[index])) return { ...demand, quota: {}, used: {} };
    return { ...demand, quota: grant.quota ?? {}, used: lane?.turn === grant.turn ? lane.used : {} };
  });
  return shareOut(claims, unstored(crawl, lanes), level.depth, movesOf(lanes) - movesOf(lanesBefore));
}

/** When a turn would find something that it may start. */
function nextWorkAt(front: Front, depthLimit: number, quota: Counts | undefined, now: number): number {
  if (depthLimit === JOB_DEPTH) return front.freeDepth === JOB_DEPTH ? now : Infinity;
  const hasPages = quota ? Object.keys(quota).length > 0 : front.pagesDepth <= depthLimit;
  if (hasPages || front.freeDepth < Infinity) return now;
  const retries = front.retries.filter((retry) => !quota || retry.free || retry.dueAt > now);
  return retries[0]?.dueAt ?? Infinity;
}
