import { exportsDueOf } from '../api/export-writer.js';
import { deleteCrawl } from '../engine/loop/delete.js';
import { tick } from '../engine/loop/tick.js';
import { lookAheadOf } from '../engine/run-limits.js';
import { addCounts, sum } from '../model/counts.js';
import { findCrawl, readLanes } from '../storage/crawls.js';
import { crawlKey } from '../storage/keys.js';
import type { CrawlRow } from '../storage/rows.js';
import { update } from '../storage/table.js';
import type { Loop, LoopStep } from './config.js';
import { announce, fail } from './ending.js';
import { startExecution } from './executions.js';
import type { Stack } from './stack.js';
import { recoveryDueAt, secondsToNextTick, TICKS_PER_EXECUTION, TIMING } from './timing.js';
import { awaitWakeUp, clearWakeUp, wakeKey } from './wake.js';

const TRANSITIONS_PER_TICK = 3;
/** A step that works through a crawl starts nothing new this close to its deadline. */
const DEADLINE_MARGIN_MS = 60_000;

/** One step of the state machine, which `infra/depth-loop.ts` draws. */
export async function advance(stack: Stack, event: LoopStep, deadline: number): Promise<Loop> {
  const { step, loop, stateMachine, taskToken } = event;
  const isTimeUp = (): boolean => stack.ports.clock.now() >= deadline - DEADLINE_MARGIN_MS;
  if (step === 'tick') return nextTick(stack, loop);
  if (step === 'export') return { ...loop, next: (await stack.exports.write(loop, isTimeUp)) ? 'end' : 'export' };
  if (step === 'delete')
    return { ...loop, next: (await deleteSome(stack, loop, isTimeUp)) ? 'end' : 'wait', waitSeconds: 5 };
  if (step === 'sleep') await awaitWakeUp(stack.ports.table, loop.crawl, String(taskToken));
  else if (step === 'handOver') await startExecution(stateMachine, loop);
  else if (step === 'announce') await announce(stack, loop);
  else await fail(stack, loop, `Its depth loop failed: ${loop.fault?.Error}`);
  return loop;
}

async function nextTick(stack: Stack, loop: Loop): Promise<Loop> {
  const { ports, meter, logger } = stack;
  // The run was ended from outside, and has been resumed or deleted since.
  if ((await findCrawl(ports.table, loop.crawl))?.value.run !== loop.run) return { ...loop, next: 'end' };
  const wasWoken = await clearWakeUp(ports.table, loop.crawl);
  const { crawl, lanes, advanced, turnsOut, wakeAt = Infinity } = await tick(ports, loop.crawl, TIMING);
  meter.add('transitions', TRANSITIONS_PER_TICK);
  const usage = meter.take();
  await update<CrawlRow>(
    ports.table,
    crawlKey(crawl.id),
    (row) => row && { ...row, usage: addCounts(row.usage ?? {}, usage) },
  );
  if (crawl.ended) return { ...loop, next: exportsDueOf(crawl).length > 0 ? 'export' : 'end' };

  const now = ports.clock.now();
  const ticks = (loop.ticks ?? 0) + 1;
  const commits = sum(lanes.map((lane) => lane.seq));
  const committedAt = commits === loop.commits ? (loop.committedAt ?? now) : now;
  const openedAt = advanced ? now : (loop.openedAt ?? now);
  const leaseEnds = lanes.flatMap(({ lease }) => lease?.until ?? []);
  const waitSeconds = secondsToNextTick({
    isBusy: wasWoken || advanced,
    ageMs: now - crawl.runStartedAt,
    levelAgeMs: lookAheadOf(crawl) < Infinity && turnsOut > 0 ? now - openedAt : Infinity,
    dueInMs: Math.min(wakeAt, recoveryDueAt(turnsOut, leaseEnds, now)) - now,
  });
  stack.publish({ SecondsWithoutProgress: Math.round((now - committedAt) / 1000) });
  if (advanced) logger.info('Level opened', { crawl: crawl.id, depth: crawl.depth });
  const next = ticks % TICKS_PER_EXECUTION === 0 ? 'handOver' : advanced ? 'level' : 'wait';
  return { ...loop, ticks, next, waitSeconds, depth: crawl.depth, commits, committedAt, openedAt };
}

/** Returns whether the crawl is gone. */
async function deleteSome(stack: Stack, { crawl: id }: Loop, isTimeUp: () => boolean): Promise<boolean> {
  const { table, clock } = stack.ports;
  const crawl = (await findCrawl(table, id))?.value;
  // A crawl that failed may still have a fetcher at work, whose last rows would stay behind.
  const isBusy = crawl && (await readLanes(table, crawl)).some(({ lease }) => lease && lease.until > clock.now());
  if (isBusy || !(await stack.exports.delete(id))) return false;
  await table.delete([wakeKey(id)]);
  return deleteCrawl(stack.ports, id, () => !isTimeUp());
}
