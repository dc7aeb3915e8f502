import { LRUCache } from 'lru-cache';
import type { Robots } from '../policy/robots.js';
import type { Rules } from '../policy/rules.js';
import type { Ports } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';

/** What a worker remembers of one crawl from turn to turn. All of it may be forgotten at any time. */
export class Memory {
  /** The rank (see `discover.ts`) that a key is known to have at worst. */
  readonly known = new LRUCache<string, number>({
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
}
