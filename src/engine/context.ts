import { LRUCache } from 'lru-cache';
import type { Robots } from '../policy/robots.js';
import type { Rules } from '../policy/rules.js';
import type { Ports } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import type { EarlierCrawl } from './recrawl/earlier-crawl.js';
import type { Web } from './web.js';

/** A way by which a URL has been found, so that finding it so again needs no look at the table. */
export interface Known {
  /** The URL's rank (see `commit/discovery.ts`) is this at worst. */
  rank: number;
  /** Names the run, the scope and the kind of link. */
  way: string;
}

/** What a worker remembers of one crawl from turn to turn. All of it may be forgotten at any time. */
export class Memory {
  /** By request key. */
  readonly known = new LRUCache<string, Known>({
    max: 100_000,
    maxSize: 16e6,
    sizeCalculation: (_, key) => key.length + 1,
  });
  readonly robots = new LRUCache<string, Robots>({ max: 200 });
}

/** What each step of a turn works with. `crawl` is as the turn found it. */
export interface Context extends Ports {
  crawl: CrawlRow;
  lane: number;
  rules: Rules;
  memory: Memory;
  web: Web;
  earlier?: EarlierCrawl;
}
