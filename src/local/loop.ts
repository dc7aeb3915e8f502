import type { ExportStatus } from '../api/exports.js';
import { Alarm } from '../engine/alarm.js';
import { Memory } from '../engine/context.js';
import { createWeb, type OpenWeb } from '../engine/create-web.js';
import { endCrawl, stopCrawl } from '../engine/loop/lifecycle.js';
import { readStatus, statusOf } from '../engine/loop/status.js';
import { tick } from '../engine/loop/tick.js';
import { lookAheadOf } from '../engine/run-limits.js';
import type { Timing } from '../engine/timing.js';
import { expireLeases } from '../engine/worker/lease.js';
import { takeTurn, type Worker } from '../engine/worker/turn.js';
import type { Hooks } from '../model/definition.js';
import { messageOf } from '../model/errors.js';
import type { CrawlStatus } from '../model/status.js';
import { readCrawl } from '../storage/crawls.js';
import type { Segment } from '../storage/lines.js';
import { type Ports, type Store, systemClock, type TurnMessage } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { announce } from './announce.js';

/** One process needs only one lane: its turn takes all the hosts, and `concurrency` is its limit. */
export const LOCAL_LANES = 1;

const YEAR_MS = 365 * 24 * 3600_000;

/** The hold on the folder is the real lock, and no message is lost, so leases and turns need never run out. */
const TIMING: Timing = {
  segmentMs: 750,
  segmentLines: 500,
  segmentBytes: 4 * 1024 * 1024,
  lingerMs: 0,
  pollMs: YEAR_MS,
  leaseMs: YEAR_MS,
  idleMs: YEAR_MS,
  turnMs: YEAR_MS,
  resendMs: YEAR_MS,
};

/** Commits and turns wake the loop. This is only to notice a `stop` from another process, and to show progress. */
const WATCH_MS = 250;

export interface LoopOptions {
  hooks?: Hooks;
  /** Stops the crawl, resumably. */
  signal?: AbortSignal;
  onProgress?(status: CrawlStatus): void;
  onCommit?(segment: Segment): void | Promise<void>;
  segmentLines?: number;
  /** Holds the earlier crawl, if the store itself does not. */
  earlierStore?: Store;
  /** Is called once the run has ended, before anyone is told of that. It returns the exports that it has written. */
  beforeAnnouncing?(): Promise<ExportStatus[] | undefined>;
}

/**
 * Runs a crawl that was just started or resumed to the end of that run, in this process, which must be the only one
 * at it. It stands in for both the state machine and the queue. A fault leaves the crawl `failed`, and is thrown.
 */
export async function runLoop(store: Store, id: string, options: LoopOptions = {}): Promise<CrawlStatus> {
  const { table, blobs } = store;
  const { hooks = {} } = options;
  const crawl = (await readCrawl(table, id)).value;

  let web: OpenWeb | undefined;
  let status: CrawlStatus;
  try {
    await expireLeases(table, crawl);
    web = await createWeb(crawl, hooks);
    status = await loop(store, crawl, web, options);
  } catch (error) {
    const ending = { state: 'failed', reason: 'error', message: messageOf(error) } as const;
    // The store itself may be the fault. The crawl then counts as killed, and the first error is the one to tell.
    await endCrawl({ table, blobs, clock: systemClock }, id, crawl.run, ending)
      .then(async () => announce(crawl, await readStatus(table, id), { hooks }))
      .catch(() => {});
    throw error;
  } finally {
    await web?.close();
  }
  return announce(crawl, status, { hooks, exports: await options.beforeAnnouncing?.() });
}

async function loop(
  { table, blobs }: Store,
  started: CrawlRow,
  web: OpenWeb,
  options: LoopOptions,
): Promise<CrawlStatus> {
  const { signal, onProgress, onCommit, segmentLines = TIMING.segmentLines } = options;
  const { id } = started;
  // With no limit on the look-ahead, a grant seldom changes, and a tick for each commit would be wasted.
  const needsEachTick = lookAheadOf(started) < Infinity;
  const alarm = new Alarm(systemClock);
  const memory = new Memory();
  const turns = new Set<Promise<unknown>>();
  const faults: unknown[] = [];
  let nudge = (): void => {};

  const worker: Worker = {
    timing: { ...TIMING, segmentLines },
    equip: async () => ({ web, memory }),
    onIdle: alarm.ring,
    onStart(wake) {
      nudge = wake;
      wake();
    },
    async onCommit(segment) {
      if (needsEachTick) alarm.ring();
      await onCommit?.(segment);
    },
  };
  function start(message: TurnMessage): void {
    const turn: Promise<unknown> = takeTurn(ports, message, worker)
      .catch((error: unknown) => faults.push(error))
      .finally(() => {
        turns.delete(turn);
        alarm.ring();
      });
    turns.add(turn);
  }
  const ports: Ports = {
    table,
    blobs,
    earlierStore: options.earlierStore,
    clock: systemClock,
    queue: { send: async (messages) => messages.forEach(start) },
  };

  signal?.addEventListener('abort', alarm.ring);
  try {
    for (;;) {
      if (faults.length > 0) throw faults[0];
      if (signal?.aborted) await stopCrawl(ports, id);
      const { crawl, lanes, advanced, wakeAt = Infinity } = await tick(ports, id, TIMING);
      nudge();
      const status = statusOf(crawl, lanes, Date.now());
      onProgress?.(status);
      if (crawl.ended) return status;
      if (!advanced) await alarm.sleep(Math.min(wakeAt, Date.now() + WATCH_MS));
    }
  } finally {
    signal?.removeEventListener('abort', alarm.ring);
    // After a fault of the loop's own, a turn is still at work.
    if (turns.size > 0) await stopCrawl(ports, id).catch(() => {});
    nudge();
    await Promise.all(turns);
  }
}
