import { digest } from '../model/request.js';
import { domainOf } from '../model/url.js';
import type { Key } from './ports.js';

/** URL rows are spread over partitions, since each partition takes only so many writes a second. */
export const SHARDS = 16;

/** The three ranges of a lane's work, in the order in which a host takes them. */
export const CHORES = 'c#';
export const RETRIES = 'd#';
export const FRONTIER = 'f#';

export const CRAWLS = 'crawls';

const pad = (number: number, digits: number): string => String(number).padStart(digits, '0');

export const crawlKey = (crawl: string): Key => ({ pk: CRAWLS, sk: crawl });
export const laneKey = (crawl: string, lane: number): Key => ({ pk: `${crawl}#lanes`, sk: pad(lane, 3) });
export const hostKey = (crawl: string, host: string): Key => ({ pk: `${crawl}#hosts`, sk: `host#${host}` });
export const cookieKey = (crawl: string, domain: string): Key => ({ pk: `${crawl}#hosts`, sk: `cookies#${domain}` });
export const seedKey = (crawl: string, origin: string): Key => ({ pk: `${crawl}#hosts`, sk: `seed#${origin}` });
export const urlPartition = (crawl: string, shard: number): string => `${crawl}#urls#${shard.toString(16)}`;
export const urlKey = (crawl: string, id: string): Key => ({ pk: `${crawl}#urls#${id[0]}`, sk: id });
export const workPartition = (crawl: string, lane: number): string => `${crawl}#work#${lane}`;

export function partitionsOf(crawl: string, lanes: number): string[] {
  return [
    ...Array.from({ length: lanes }, (_, lane) => workPartition(crawl, lane)),
    ...Array.from({ length: SHARDS }, (_, shard) => urlPartition(crawl, shard)),
    hostKey(crawl, '').pk,
    laneKey(crawl, 0).pk,
  ];
}

/** Jobs are at depth -1, so the key holds the depth plus one. */
export const levelPrefix = (range: string, depth: number): string => `${range}${pad(depth + 1, 9)}#`;
export const retryPrefix = (dueAt: number): string => `${RETRIES}${pad(dueAt, 15)}#`;
export const rangeOf = (sk: string): string => sk.slice(0, 2);
export const dueAtOf = (retry: Key): number => Number(retry.sk.split('#')[1]);

/** Sorts after every key that starts with the prefix. */
export const endOf = (prefix: string): string => `${prefix}~`;

/** All hosts of a registrable domain share a lane, and so one worker has all of the domain's cookies. */
export function laneOf(host: string, lanes: number): number {
  return lanes === 1 ? 0 : Number.parseInt(digest(domainOf(host)).slice(0, 8), 16) % lanes;
}

export const blobFolder = (crawl: string): string => `${crawl}/`;
export const seedsBlob = (crawl: string, name: string): string => `${crawl}/seeds/${name}.json`;
export const robotsBlob = (crawl: string, name: string): string => `${crawl}/robots/${name}.txt`;
export const segmentBlob = (crawl: string, lane: number, seq: number, ending = 'jsonl'): string =>
  `${crawl}/segments/${pad(lane, 3)}/${pad(seq, 8)}.${ending}`;
