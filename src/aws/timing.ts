import type { Timing } from '../engine/timing.js';
import { SHORT_WAIT_SECONDS } from './config.js';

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
  // A fetcher works its own out from its deadline.
  turnMs: 14 * 60_000,
  resendMs: 60_000,
};

/** How long a turn may keep a fetcher that another turn is waiting for. */
export const FAIR_SHARE_MS = 60_000;

/** An execution's history holds 25,000 events, and a tick adds up to 12, or more with retries. */
export const TICKS_PER_EXECUTION = Number(process.env.RIPPLECRAWL_TICKS_PER_EXECUTION ?? 1000);

/** A fetcher that dies wakes nobody, so the loop looks this often by itself. */
const LONGEST_WAIT_SECONDS = 120;

export interface Activity {
  /** The loop was woken for this tick, or has opened a level. */
  isBusy: boolean;
  /** Of the run. */
  ageMs: number;
  /** Of the open level, if lanes may be waiting for the next one. */
  levelAgeMs: number;
  /** Until a tick is known to be needed. */
  dueInMs: number;
}

/**
 * A busy loop takes a short wait, from which nobody can wake it. That bounds the ticks, however many fetchers call for
 * one. Any other waits to be woken, though never so long as to add more than half to a level that lanes wait for.
 */
export function secondsToNextTick({ isBusy, ageMs, levelAgeMs, dueInMs }: Activity): number {
  const longest = isBusy ? Math.min(ageMs / 120_000, SHORT_WAIT_SECONDS) : LONGEST_WAIT_SECONDS;
  return Math.max(1, Math.ceil(Math.min(longest, levelAgeMs / 2000, dueInMs / 1000)));
}

/** When a turn may have to be sent again, because its message was lost or its fetcher has missed a renewal. */
export function recoveryDueAt(turnsOut: number, leaseEnds: number[], now: number): number {
  const held = leaseEnds.filter((end) => end > now);
  const overdue = held.filter((end) => end - now < TIMING.leaseMs * 0.4);
  return Math.min(...overdue, turnsOut > held.length ? now + TIMING.resendMs : Infinity);
}
