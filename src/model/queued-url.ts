import type { CrawlRequest } from './request.js';
import { requestOf } from './request.js';

/** How the crawl came to a request. */
export interface Provenance {
  depth: number;
  parent?: string;
  /** If it is not the parent's URL. */
  parentKey?: string;
  seed: string;
  /** Where a seed's redirect moved the scope to. */
  scopeUrl?: string;
  /** Redirects, or nested sitemaps, in a row. */
  hops?: number;
  /** A handler asked for it, so scope and rules do not apply. */
  chosen?: true;
  /**
   * It is not a page of the crawl. A `sitemap` has no record. An `external` link and an `asset` are only checked.
   * An `unlinked` page is one of the earlier crawl that no link leads to any more: it is a change, and no record.
   */
  role?: 'sitemap' | 'external' | 'asset' | 'unlinked';
}

export interface QueuedUrl extends CrawlRequest, Provenance {
  /** A request is fetched once a round, so a higher round forces it. */
  round?: number;
  /** The segment that found it. A replay counts the same URLs as new by this. */
  foundBy?: string;
}

/** A resume forces its seeds in round `run * ROUNDS_PER_RUN`. The rounds between serve redirects that set cookies. */
export const ROUNDS_PER_RUN = 1000;

export type State = 'fetched' | 'redirected' | 'failed' | 'skipped' | 'pending';

export function provenanceOf({ depth, parent, parentKey, seed, scopeUrl, hops, chosen, role }: Provenance): Provenance {
  return { depth, parent, parentKey, seed, scopeUrl, hops, chosen, role };
}

export function queuedUrlOf(lead: QueuedUrl): QueuedUrl {
  return Object.assign(requestOf(lead), provenanceOf(lead), { round: lead.round, foundBy: lead.foundBy });
}
