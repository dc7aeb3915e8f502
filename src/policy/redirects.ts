import { provenanceOf, type QueuedUrl, ROUNDS_PER_RUN } from '../model/queued-url.js';
import type { Onward } from '../model/reading.js';
import { type CrawlRequest, defaultKey } from '../model/request.js';
import { originOf } from '../model/url.js';
import type { Rules } from './rules.js';
import { sitemapKey } from './sitemaps.js';

/** The request that a browser would send next, with the provenance of `from`: a redirect adds no depth. */
export function redirectTarget(rules: Rules, page: Onward, from: QueuedUrl): QueuedUrl | undefined {
  if (!page.location || !/^https?:/.test(page.location) || from.role === 'unlinked') return undefined;
  const round = from.round ?? 0;
  const target: QueuedUrl = {
    ...nextRequest(from, page.status, page.location),
    ...provenanceOf(from),
    parent: from.url,
    parentKey: from.key,
    hops: (from.hops ?? 0) + 1,
    // Whoever forces a URL wants the page behind it.
    round: page.again ?? (round - (round % ROUNDS_PER_RUN) || undefined),
  };
  if (from.role === 'sitemap') {
    target.key = sitemapKey(rules, target.url, from);
  } else if (from.depth === 0) {
    target.scopeUrl = target.url;
    target.scopes = from.scopes && rules.scopes.join({ seed: from.seed, scopeUrl: target.url }, from);
  }
  return target;
}

function nextRequest(from: QueuedUrl, status: number | undefined, url: string): CrawlRequest {
  const { type, meta, method, body } = from;
  const headers = originOf(url) === originOf(from.url) ? from.headers : undefined;
  const keepsMethod = status === 307 || status === 308 || method === 'HEAD' || (status !== 303 && method !== 'POST');
  if (keepsMethod && url === from.url) return { url, key: from.key, type, meta, method, headers, body };
  if (keepsMethod && method) return { url, key: defaultKey(url, method, body), type, meta, method, headers, body };
  return { url, type, meta, headers };
}
