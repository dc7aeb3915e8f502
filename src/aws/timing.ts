import type { Timing } from '../engine/timing.js';

/** Each segment is two PUTs and each tick three transitions, so a stack has far fewer of both than a laptop. */
export const TIMING: Timing = {
  segmentMs: 30_000,
  segmentLines: 500,
  segmentBytes: 8 * 1024 * 1024,
  lingerMs: 500,
  pollMs: 3000,
  // Half of it is longer than a segment, so a busy turn's commits do the renewing.
  leaseMs: 70_000,
  // Sleeping any longer costs more than the ticks and the call that a new turn takes.
  idleMs: 20_000,
  // A fetcher works its own out from its deadline. It is done by this time, and a tick is planned for it.
  turnMs: 14 * 60_000,
  resendMs: 60_000,
};

/** How long a turn may keep a fetcher that another turn is waiting for. */
export const FAIR_SHARE_MS = 60_000;

/** An execution's history holds 25,000 events, and a tick adds 9, or more with retries. */
export const TICKS_PER_EXECUTION = Number(process.env.RIPPLECRAWL_TICKS_PER_EXECUTION ?? 1000);

const LONGEST_WAIT_SECONDS = 120;
const LONGEST_FLOOR_SECONDS = 10;

export interface Pulse {
  /** Since a fetcher last had to wait for a tick. */
  quietMs: number;
  /** Of the run. */
  ageMs: number;
  /** Until a lane is known to need a new turn. */
  dueInMs: number;
  /** Without a turn out, nothing can happen before that. */
  isIdle: boolean;
}

/** Ticks come quickly while the crawl depends on them. Waiting for one never adds more than half to a quiet spell. */
export function secondsToNextTick({ quietMs, ageMs, dueInMs, isIdle }: Pulse): number {
  const floor = Math.min(ageMs / 120_000, LONGEST_FLOOR_SECONDS);
  const backoff = isIdle && dueInMs < Infinity ? Infinity : Math.max(floor, quietMs / 2000);
  return Math.max(1, Math.ceil(Math.min(backoff, dueInMs / 1000, LONGEST_WAIT_SECONDS)));
}
