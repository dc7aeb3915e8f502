import type { Options } from '../../src/model/options.js';
import type { Random } from '../support/random.js';
import { times } from '../support/site.js';

export interface SimPage {
  links: string[];
  ms: number;
  status?: number;
  location?: string;
  /** How many requests fail before one works. */
  flaky?: number;
  /** It kills whoever requests it. */
  poison?: boolean;
  /** How often it has been edited. */
  edits?: number;
}

export type Sites = Map<string, SimPage>;

const HOSTS = ['one.example', 'two.example', 'docs.one.example', 'three.example'];
const FOLDERS = ['/', '/', '/a/', '/a/', '/a/b/', '/c/'];

/** Chains with shortcuts and, in a wide site, a few pages that link to dozens. */
export function randomSites(random: Random, withRetries: boolean): Sites {
  const hosts = HOSTS.slice(0, 1 + random.below(4));
  const isWide = random.chance(0.2);
  const size = isWide ? 60 + random.below(90) : 4 + random.below(28);
  const urls = times(size, (i) => `http://${random.pick(hosts)}${random.pick(FOLDERS)}${i}`);
  return new Map(
    urls.map((url, i): [string, SimPage] => {
      const ms = random.chance(isWide ? 0.03 : 0.15) ? 300 + random.below(2500) : random.below(40);
      const next = urls.slice(i + 1, i + 4);
      const others = isWide && i % 40 === 0 ? 40 + random.below(80) : random.below(3);
      const links = [...next.filter(() => random.chance(0.6)), ...times(others, () => random.pick(urls))];
      if (next.length > 0 && random.chance(0.12))
        return [url, { links: [], ms, status: 301, location: random.pick(next) }];
      if (i > 0 && random.chance(0.08))
        return [url, { links: [], ms, status: withRetries ? random.pick([404, 500]) : 404 }];
      return [url, { links, ms, flaky: withRetries && random.chance(0.15) ? 1 + random.below(2) : 0 }];
    }),
  );
}

function isInScope(scope: Options['scope'], seed: string, url: string) {
  const [from, to] = [new URL(seed), new URL(url)];
  if (scope === 'domain') return from.host.replace('docs.', '') === to.host.replace('docs.', '');
  if (scope === 'prefix') return url.startsWith(seed.replace(/[^/]*$/, ''));
  return scope === 'host' ? from.host === to.host : true;
}

/**
 * What a crawl should find, by trying every link until nothing changes: each URL with its shortest depth, where a
 * redirect adds none. A link counts if it is in the scope of any seed that leads to its page. Only pages that `isOpen`
 * lead anywhere.
 */
export function search(
  sites: Sites,
  seeds: string[],
  { maxDepth = Infinity, scope }: Options,
  isOpen = (_url: string) => true,
) {
  const found = new Map(seeds.map((seed) => [seed, { depth: 0, seeds: new Set([seed]) }]));
  for (let hasChanged = true; hasChanged; ) {
    hasChanged = false;
    for (const [url, from] of found) {
      const page = sites.get(url);
      if (!page || page.poison || !isOpen(url)) continue;
      const depth = from.depth + (page.location ? 0 : 1);
      for (const link of depth > maxDepth ? [] : page.location ? [page.location] : page.links) {
        const ways = [...from.seeds].filter((seed) => isInScope(scope, seed, link));
        const to = found.get(link) ?? { depth: Infinity, seeds: new Set<string>() };
        if (ways.length === 0 || (to.depth <= depth && ways.every((seed) => to.seeds.has(seed)))) continue;
        found.set(link, { depth: Math.min(depth, to.depth), seeds: new Set([...to.seeds, ...ways]) });
        hasChanged = true;
      }
    }
  }
  return new Map([...found].map(([url, { depth }]) => [url, depth]));
}
