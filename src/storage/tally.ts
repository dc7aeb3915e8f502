import type { Counts } from '../model/counts.js';
import { addCounts, sum } from '../model/counts.js';
import type { ErrorGroup } from '../model/status.js';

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
  changes: Counts;
  /** `items`, `shells`, `incomplete` and `unreached` of the URL rows, and `blind`: new pages of a recrawl whose links stayed unseen. */
  totals: Counts;
  errors: Record<string, ErrorGroup>;
  levels: Record<string, Level>;
  hostCount: number;
  /** Only the busiest, and only the first of the seeds that gave no page: a row has to stay small. */
  hosts: Record<string, Counts>;
  barrenSeeds: Record<string, string>;
}

/** How many hosts, waits and barren seeds the status names, over all lanes. */
export const NAMED = 100;
const ERROR_GROUPS = 10;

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
    changes: {},
    totals: {},
    errors: {},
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

/** URLs that were found and have no record yet. */
export const pendingIn = ({ found, states }: Tally): number => Math.max(0, found - sum(Object.values(states)));

/** Adds up a lane's counts and a segment's. Of `hosts` and `barrenSeeds` the later value stands. */
export function mergeTallies(tallies: Tally[], keep: number): Tally {
  const total = emptyTally();
  for (const tally of tallies) {
    for (const name of ['requests', 'bytes', 'found', 'moves', 'hostCount'] as const) total[name] += tally[name];
    for (const name of ['states', 'reasons', 'leftOut', 'usage', 'changes', 'totals'] as const)
      addCounts(total[name], tally[name]);
    for (const [depth, level] of Object.entries(tally.levels)) addLevel(total, Number(depth), level);
    for (const [key, group] of Object.entries(tally.errors)) addError(total, key, group);
    Object.assign(total.hosts, tally.hosts);
    Object.assign(total.barrenSeeds, tally.barrenSeeds);
  }
  const barren = Object.entries(total.barrenSeeds).filter(([, message]) => message);
  total.barrenSeeds = Object.fromEntries(barren.slice(0, keep));
  total.hosts = largest(total.hosts, (counts) => counts.requests ?? 1, keep);
  total.errors = largest(total.errors, (group) => group.pages, ERROR_GROUPS);
  return total;
}

/** The counts of a whole crawl, in which several lanes may have worked on one host. */
export function sumOfLanes(tallies: Tally[]): Tally {
  const hosts: Tally['hosts'] = {};
  for (const [host, counts] of tallies.flatMap((tally) => Object.entries(tally.hosts))) {
    hosts[host] = addCounts({ ...hosts[host] }, counts);
  }
  return mergeTallies([...tallies, { ...emptyTally(), hosts }], NAMED);
}

export function addError({ errors }: Tally, key: string, { message, url, pages }: ErrorGroup): void {
  const group = errors[key];
  errors[key] = { message: group?.message || message, url: group?.url || url, pages: (group?.pages ?? 0) + pages };
}

function largest<T>(record: Record<string, T>, sizeOf: (value: T) => number, keep: number): Record<string, T> {
  const entries = Object.entries(record).filter(([, value]) => sizeOf(value) > 0);
  return Object.fromEntries(entries.sort(([, a], [, b]) => sizeOf(b) - sizeOf(a)).slice(0, keep));
}
