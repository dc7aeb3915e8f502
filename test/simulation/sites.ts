import type { Web } from '../../src/engine/web.js';
import type { Random } from '../support/random.js';
import { times } from '../support/site.js';
import type { Process, World } from './world.js';

export interface SimPage {
  links: string[];
  ms: number;
  status?: number;
  location?: string;
  /** How many requests fail before one works. */
  flaky?: number;
  /** It kills whoever requests it. */
  poison?: boolean;
}

export type Sites = Map<string, SimPage>;

export function randomSites(random: Random, withRetries: boolean): Sites {
  const hosts = times(1 + random.below(4), (i) => `http://site${i}.example`);
  const urls = times(4 + random.below(28), (i) => `${random.pick(hosts)}/${i}`);
  return new Map(
    urls.map((url, i): [string, SimPage] => {
      const ms = random.chance(0.15) ? 300 + random.below(2500) : random.below(40);
      const next = urls.slice(i + 1, i + 4);
      const links = [...next.filter(() => random.chance(0.6)), ...times(random.below(2), () => random.pick(urls))];
      if (next.length > 0 && random.chance(0.12))
        return [url, { links: [], ms, status: 301, location: random.pick(next) }];
      if (i > 0 && random.chance(0.08))
        return [url, { links: [], ms, status: withRetries ? random.pick([404, 500]) : 404 }];
      return [url, { links, ms, flaky: withRetries && random.chance(0.15) ? 1 + random.below(2) : 0 }];
    }),
  );
}

/** A plain breadth-first search, in which a redirect keeps the depth. Only pages that `isOpen` lead anywhere. */
export function search(sites: Sites, seeds: string[], maxDepth = Infinity, isOpen = (_url: string) => true) {
  const depths = new Map<string, number>();
  for (let level = seeds, depth = 0; level.length > 0 && depth <= maxDepth; depth++) {
    const next: string[] = [];
    const waiting = [...level];
    for (const url of waiting) {
      const page = sites.get(url);
      if (depths.has(url)) continue;
      depths.set(url, depth);
      if (!page || page.poison || !isOpen(url)) continue;
      if (page.location) waiting.push(page.location);
      next.push(...page.links);
    }
    level = next;
  }
  return depths;
}

/** The requests that the sites saw. */
export class Traffic {
  readonly log: { url: string; start: number; end: number }[] = [];
  readonly #open = new Set<{ host: string; process: Process }>();
  /** The most requests that any host had open at once. */
  peak = 0;

  constructor(
    private readonly world: World,
    private readonly sites: Sites,
  ) {}

  count(url: string) {
    return this.log.filter((request) => request.url === url).length;
  }

  webFor(process: Process): Web {
    const { time } = this.world;
    return {
      robots: async () => process.sleep(5).then(() => ({ text: '' })),
      fetch: async ({ url }, { signal }) => {
        const page = this.sites.get(url) ?? { links: [], ms: 0, status: 404 };
        const request = { host: new URL(url).host, process };
        const entry = { url, start: time.now, end: Infinity };
        this.log.push(entry);
        const nth = this.count(url);
        this.#open.add(request);
        const rivals = [...this.#open].filter((other) => other.host === request.host && !other.process.isDead);
        this.peak = Math.max(this.peak, rivals.length);
        await Promise.race([
          process.sleep(page.ms),
          new Promise((resolve) => signal.addEventListener('abort', resolve)),
        ]);
        if (page.poison) await process.crash();
        this.#open.delete(request);
        entry.end = time.now;
        const status = nth <= (page.flaky ?? 0) ? 500 : (page.status ?? 200);
        return { status, headers: {}, location: page.location, body: Buffer.alloc(0) };
      },
      read: async ({ url }, { status }) =>
        status === 200
          ? { facts: {}, outlinks: { links: [...new Set(this.sites.get(url)?.links)] }, data: [url] }
          : { facts: {} },
    };
  }
}
