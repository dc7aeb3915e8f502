import type { Counts } from '../model/counts.js';
import { addCounts } from '../model/counts.js';

export interface Level {
  pages: number;
  /** When its first request started and its last ended. */
  from?: number;
  to?: number;
}

/** A lane's counts. They change only together with `seq`, so each segment is counted once. */
export interface Tally {
  requests: number;
  bytes: number;
  /** URLs taken into the crawl. */
  found: number;
  /** Work that made more work in its own level. It shows the depth loop that a level which looked empty may not be. */
  moves: number;
  states: Counts;
  reasons: Counts;
  leftOut: Counts;
  usage: Counts;
  levels: Record<string, Level>;
  hostCount: number;
  /** Only the busiest, and only the first of the seeds that gave no page: a row has to stay small. */
  hosts: Record<string, Counts>;
  barrenSeeds: Record<string, string>;
}

/** Deeper pages are counted in this level. */
export const LAST_LEVEL = 250;

export function emptyTally(): Tally {
  return {
    requests: 0,
    bytes: 0,
    found: 0,
    moves: 0,
    states: {},
    reasons: {},
    leftOut: {},
    usage: {},
    levels: {},
    hostCount: 0,
    hosts: {},
    barrenSeeds: {},
  };
}

export function addLevel(tally: Tally, depth: number, { pages, from, to }: Level): void {
  const name = Math.min(depth, LAST_LEVEL);
  const level = tally.levels[name] ?? { pages: 0 };
  level.pages += pages;
  if (from !== undefined) level.from = Math.min(level.from ?? from, from);
  if (to !== undefined) level.to = Math.max(level.to ?? to, to);
  tally.levels[name] = level;
}

/** `hosts` and `barrenSeeds` hold absolute values, where a later one wins and an empty message clears a seed. */
export function mergeTallies(tallies: Tally[], keep: number): Tally {
  const total = emptyTally();
  for (const tally of tallies) {
    for (const name of ['requests', 'bytes', 'found', 'moves', 'hostCount'] as const) total[name] += tally[name];
    for (const name of ['states', 'reasons', 'leftOut', 'usage'] as const) addCounts(total[name], tally[name]);
    for (const [depth, level] of Object.entries(tally.levels)) addLevel(total, Number(depth), level);
    Object.assign(total.hosts, tally.hosts);
    Object.assign(total.barrenSeeds, tally.barrenSeeds);
  }
  const busiest = Object.entries(total.hosts).sort(([, a], [, b]) => (b.requests ?? 0) - (a.requests ?? 0));
  const barren = Object.entries(total.barrenSeeds).filter(([, message]) => message);
  return {
    ...total,
    hosts: Object.fromEntries(busiest.slice(0, keep)),
    barrenSeeds: Object.fromEntries(barren.slice(0, keep)),
  };
}
