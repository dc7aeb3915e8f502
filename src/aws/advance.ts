import { deleteCrawl } from '../engine/loop/lifecycle.js';
import { lookAheadOf, tick } from '../engine/loop/tick.js';
import { addCounts, sum } from '../model/counts.js';
import { findCrawl, readLanes } from '../storage/crawls.js';
import { crawlKey } from '../storage/keys.js';
import type { CrawlRow } from '../storage/rows.js';
import { update } from '../storage/table.js';
import type { Loop, Step } from './config.js';
import { announce, fail } from './ending.js';
import { startExecution } from './executions.js';
import type { Stack } from './stack.js';
import { secondsToNextTick, TICKS_PER_EXECUTION, TIMING } from './timing.js';

const TRANSITIONS_PER_TICK = 3;
const DELETE_MARGIN_MS = 60_000;

/** One step of the state machine, which `infra/depth-loop.ts` draws. */
export async function advance(stack: Stack, { step, loop, stateMachine }: Step, deadline: number): Promise<Loop> {
  if (step === 'tick') return nextTick(stack, loop);
  if (step === 'delete') return deleteSome(stack, loop, deadline - DELETE_MARGIN_MS);
  if (step === 'handOver') await startExecution(stateMachine, loop);
  else if (step === 'announce') await announce(stack, loop);
  else await fail(stack, loop, `Its depth loop failed: ${loop.fault?.Error}`);
  return loop;
}

async function nextTick(stack: Stack, loop: Loop): Promise<Loop> {
  const { ports, meter, logger } = stack;
  // The run was ended from outside, and has been resumed or deleted since.
  if ((await findCrawl(ports.table, loop.crawl))?.value.run !== loop.run) return { ...loop, next: 'end' };
  const { crawl, lanes, advanced, turnsOut, wakeAt = Infinity } = await tick(ports, loop.crawl, TIMING);
  meter.add('transitions', TRANSITIONS_PER_TICK);
  const usage = meter.take();
  await update<CrawlRow>(
    ports.table,
    crawlKey(crawl.id),
    (row) => row && { ...row, usage: addCounts(row.usage ?? {}, usage) },
  );
  if (crawl.ended) return { ...loop, next: 'end' };

  const now = ports.clock.now();
  const ticks = (loop.ticks ?? 0) + 1;
  const commits = sum(lanes.map((lane) => lane.seq));
  const committedAt = commits === loop.commits ? (loop.committedAt ?? now) : now;
  const isAwaitedLevel = advanced && lookAheadOf(crawl) < Infinity;
  const sendings = crawl.grants.map((grant) => grant.sentAt);
  const neededAt = Math.max(loop.neededAt ?? crawl.runStartedAt, isAwaitedLevel ? now : 0, ...sendings);
  const turnEnds = sendings.map((sentAt) => sentAt + TIMING.turnMs).filter((end) => end > now);
  const waitSeconds = secondsToNextTick({
    quietMs: crawl.wanted ? 0 : now - neededAt,
    ageMs: isAwaitedLevel ? 0 : now - crawl.runStartedAt,
    dueInMs: Math.min(wakeAt, ...(turnsOut > 0 ? turnEnds : [])) - now,
    isIdle: turnsOut === 0,
  });
  stack.publish({ SecondsWithoutProgress: Math.round((now - committedAt) / 1000) });
  if (advanced) logger.info('Level opened', { crawl: crawl.id, depth: crawl.depth });
  const next = ticks % TICKS_PER_EXECUTION === 0 ? 'handOver' : advanced ? 'level' : 'wait';
  return { ...loop, ticks, next, waitSeconds, depth: crawl.depth, commits, committedAt, neededAt };
}

async function deleteSome({ ports }: Stack, loop: Loop, until: number): Promise<Loop> {
  const { table, clock } = ports;
  const crawl = (await findCrawl(table, loop.crawl))?.value;
  // A crawl that failed may still have a fetcher at work, whose last rows would stay behind.
  const isBusy = crawl && (await readLanes(table, crawl)).some(({ lease }) => lease && lease.until > clock.now());
  const isGone = !isBusy && (await deleteCrawl(ports, loop.crawl, () => clock.now() < until));
  return { ...loop, next: isGone ? 'end' : 'wait', waitSeconds: 5 };
}
