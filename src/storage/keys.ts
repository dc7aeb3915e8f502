import { digest } from '../model/request.js';
import { domainOf } from '../model/url.js';
import type { Key } from './ports.js';

/** URL rows are spread over partitions, since each partition takes only so many writes a second. */
export const SHARDS = 16;

export const CRAWLS = 'crawls';

export const pad = (number: number, digits: number): string => String(number).padStart(digits, '0');

export const crawlKey = (crawl: string): Key => ({ pk: CRAWLS, sk: crawl });
export const laneKey = (crawl: string, lane: number): Key => ({ pk: `${crawl}#lanes`, sk: pad(lane, 3) });
const hostPartition = (crawl: string): string => `${crawl}#hosts`;
/** Each lane that works on a host has a row for it. `slot` is 0 in the host's home lane. */
export const hostKey = (crawl: string, host: string, slot = 0): Key => ({
  pk: hostPartition(crawl),
  sk: slot === 0 ? `host#${host}` : `host#${host}#${slot}`,
});
export const sessionKey = (crawl: string, domain: string): Key => ({
  pk: hostPartition(crawl),
  sk: `cookies#${domain}`,
});
export const thirdPartyKey = (crawl: string, host: string): Key => ({ pk: hostPartition(crawl), sk: `pace#${host}` });
export const seedKey = (crawl: string, origin: string): Key => ({ pk: hostPartition(crawl), sk: `seed#${origin}` });
export const seedListKey = (crawl: string, blob = ''): Key => ({ pk: hostPartition(crawl), sk: `list#${blob}` });
export const urlPartition = (crawl: string, shard: number): string => `${crawl}#urls#${shard.toString(16)}`;
export const urlKey = (crawl: string, id: string): Key => ({ pk: `${crawl}#urls#${id[0]}`, sk: id });
export const frontierPartition = (crawl: string, lane: number): string => `${crawl}#frontier#${lane}`;
/** Where format 1 kept its frontier, a row for each URL. */
export const format1Partition = (crawl: string, lane: number): string => `${crawl}#work#${lane}`;

export function partitionsOf(crawl: string, lanes: number): string[] {
  return [
    ...Array.from({ length: lanes }, (_, lane) => [
      frontierPartition(crawl, lane),
      format1Partition(crawl, lane),
    ]).flat(),
    ...Array.from({ length: SHARDS }, (_, shard) => urlPartition(crawl, shard)),
    hostPartition(crawl),
    laneKey(crawl, 0).pk,
  ];
}

/** All hosts of a registrable domain have one home lane. A host that is spread also uses the lanes after it. */
export function laneOf(host: string, lanes: number, slot = 0): number {
  return lanes === 1 ? 0 : (Number.parseInt(digest(domainOf(host)).slice(0, 8), 16) + slot) % lanes;
}

export const blobFolder = (crawl: string): string => `${crawl}/`;
export const seedsBlob = (crawl: string, name: string): string => `${crawl}/seeds/${name}.json`;
export const robotsBlob = (crawl: string, name: string): string => `${crawl}/robots/${name}.txt`;
export const segmentBlob = (crawl: string, lane: number, seq: number, ending = 'jsonl.gz'): string =>
  `${crawl}/segments/${pad(lane, 3)}/${pad(seq, 8)}.${ending}`;
