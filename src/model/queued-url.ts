import { type CrawlRequest, requestOf } from './request.js';

/** What a scope is measured from. */
export interface ScopeRoot {
  seed: string;
  /** Where the seed's redirect moved the scope to. */
  scopeUrl?: string;
}

/** How the crawl came to a request, by the shortest way that it knows. */
export interface Provenance extends ScopeRoot {
  depth: number;
  parent?: string;
  /** If it is not the parent's URL. */
  parentKey?: string;
  /** The scopes that its links may lead into, if other seeds than its own lead here too. */
  scopes?: ScopeRoot[];
  /** Redirects, or nested sitemaps, in a row. */
  hops?: number;
  /** A handler asked for it, so scope and rules do not apply. */
  chosen?: true;
  /** Some digits of the parent's body hash, and then how many pages in a row had that body. See `traps.ts`. */
  ancestry?: string;
  /**
   * It is not a page of the crawl. A `sitemap` has no record. An `external` link and an `asset` are only checked.
   * An `unlinked` page is one of the earlier crawl that no link has led to: it is a change, and no record.
   */
  role?: 'sitemap' | 'external' | 'asset' | 'unlinked';
}

export interface QueuedUrl extends CrawlRequest, Provenance {
  /** A request is fetched once a round, so a higher round forces it. */
  round?: number;
}

/** A resume forces its seeds in round `run * ROUNDS_PER_RUN`. The rounds between serve redirects that set cookies. */
export const ROUNDS_PER_RUN = 1000;

export type State = 'fetched' | 'redirected' | 'failed' | 'skipped' | 'pending';

export function provenanceOf(from: Provenance): Provenance {
  const { depth, parent, parentKey, seed, scopeUrl, scopes, hops, chosen, ancestry, role } = from;
  return { depth, parent, parentKey, seed, scopeUrl, scopes, hops, chosen, ancestry, role };
}

/** The request and its provenance alone, out of a row that holds more. */
export function queuedUrlOf(row: QueuedUrl): QueuedUrl {
  return Object.assign(requestOf(row), provenanceOf(row), { round: row.round });
}
