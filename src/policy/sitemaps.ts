import { LIMITS } from '../model/limits.js';
import type { QueuedUrl, ScopeRoot } from '../model/queued-url.js';
import { isTooLong } from '../model/request.js';
import { normalizeUrl, originOf, pathAndQueryOf } from '../model/url.js';
import type { Robots } from './robots.js';
import type { Rules } from './rules.js';

// A sitemap is a request like any other, with pacing, retries and redirects, but it has no record.
// It stands at depth 0, so the URLs that it lists are its links.

/** Seeds with different scopes each read a shared sitemap, since each may take other URLs from it. */
export const sitemapKey = (rules: Rules, url: string, { seed, scopeUrl }: ScopeRoot): string =>
  `sitemap ${url} ${rules.scopeOf({ seed, scopeUrl }).name}`;

function sitemapRequest(rules: Rules, url: string, from: QueuedUrl, hops: number): QueuedUrl {
  const { seed, scopeUrl } = from;
  return { url, key: sitemapKey(rules, url, from), role: 'sitemap', depth: 0, parent: from.url, seed, scopeUrl, hops };
}

/** robots.txt is the index of an origin's sitemaps. */
export function sitemapRoot(rules: Rules, seed: QueuedUrl): QueuedUrl {
  return sitemapRequest(rules, `${originOf(seed.url)}/robots.txt`, seed, 0);
}

export const isSitemapRoot = ({ role, url }: QueuedUrl): boolean =>
  role === 'sitemap' && pathAndQueryOf(url) === '/robots.txt';

export function nestedSitemap(rules: Rules, url: string, index: QueuedUrl): QueuedUrl | undefined {
  const hops = (index.hops ?? 0) + 1;
  return hops > LIMITS.redirects || isTooLong(url) ? undefined : sitemapRequest(rules, url, index, hops);
}

export function sitemapsIn(robots: Robots | undefined, root: QueuedUrl): string[] {
  const listed = robots?.sitemaps.flatMap((url) => normalizeUrl(url, root.url) ?? []) ?? [];
  return listed.length > 0 ? listed : [`${originOf(root.url)}/sitemap.xml`];
}
