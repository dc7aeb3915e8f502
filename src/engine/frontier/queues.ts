import { hostOf } from '../../model/url.js';
import { laneOf, pad } from '../../storage/keys.js';
import type { Chunk, UrlRow } from '../../storage/rows.js';

// A URL's row says what work it needs, and so in which one queue it belongs. The frontier only lists ids, in chunks.
// An id in any other queue than the one that its row names is stale, and is dropped when it is read.

/** The ranges of a lane's frontier, in the order in which a host takes them. */
export const FREE = 'c';
export const RETRIES = 'd';
export const PAGES = 'f';
/** The work of hosts that are away. It holds no level open. */
export const PARKED = 'p';
/** Jobs that run once all else is done, a phase at a time. */
export const CLOSING = 'z';

/** Retries that fall due together share a chunk. */
const RETRY_GRAIN_MS = 100;

export interface WorkQueue extends Pick<Chunk, 'depth' | 'host' | 'free'> {
  lane: number;
  /** Of the keys of its chunks. */
  prefix: string;
}

/** Jobs are at depth -1, so the key holds the depth plus one. */
export const levelPrefix = (range: string, depth: number): string => `${range}#${pad(depth + 1, 9)}#`;
export const rangeOf = (sk: string): string => sk.charAt(0);
export const prefixOf = (sk: string): string => sk.slice(0, sk.lastIndexOf('#') + 1);
export const dueAtOf = (sk: string): number => (rangeOf(sk) === RETRIES ? Number(sk.split('#')[1]) : 0);

export function levelQueue(range: string, lane: number, depth: number, host = ''): WorkQueue {
  return { lane, depth, host, free: range !== PAGES || undefined, prefix: `${levelPrefix(range, depth)}${host}#` };
}

function retryQueue(lane: number, dueAt: number, { depth, host, free }: Omit<Chunk, 'ids' | 'job'>): WorkQueue {
  const due = pad(Math.ceil(dueAt / RETRY_GRAIN_MS) * RETRY_GRAIN_MS, 15);
  return { lane, depth, host, free, prefix: `${RETRIES}#${due}#${depth}${free ? '+' : ''}#${host}#` };
}

/** For a job that is to run at once and hold no level open. It is dated back, since due times are rounded up. */
export const dueJobQueue = (lane: number, now: number, host = ''): WorkQueue =>
  retryQueue(lane, now - 1000, { depth: 0, host, free: true });

export const isNewRound = (url: UrlRow): boolean => url.triedRound !== (url.round ?? 0);

/** A stored page has turned out to be nearer to a seed, or to have a wider scope, than when its links were followed. */
function needsExpansion(url: UrlRow): boolean {
  const leadsOn = url.state === 'fetched' || url.state === 'redirected' || url.change === 'unknown';
  return leadsOn && url.record !== undefined && (url.rejudge === true || url.depth < (url.expandedAt ?? 0));
}

/** A forced redirect is expanded first, since its request needs a quota that may never come. */
export function workFor(url: UrlRow): 'fetch' | 'expand' | UrlRow['todo'] {
  if (url.todo) return url.todo;
  const expands = needsExpansion(url);
  if (expands && url.state === 'redirected') return 'expand';
  return isNewRound(url) || url.retryAt !== undefined ? 'fetch' : expands ? 'expand' : undefined;
}

export function queueOf(url: UrlRow, lanes: number): WorkQueue | undefined {
  const work = workFor(url);
  if (!work) return undefined;
  const { depth } = url;
  const host = hostOf(url.url);
  const lane = laneOf(host, lanes, url.slot);
  if (work !== 'fetch') return levelQueue(FREE, lane, depth);
  const free = url.role !== undefined || url.state === 'fetched' || undefined;
  if (url.retryAt !== undefined && !isNewRound(url)) return retryQueue(lane, url.retryAt, { depth, host, free });
  return levelQueue(free ? FREE : PAGES, lane, depth, host);
}
