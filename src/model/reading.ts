import type { Failure } from './failure.js';
import type { CrawlRequest, Json } from './request.js';

/** What a record says of a body. */
export interface Facts {
  contentType?: string;
  bytes?: number;
  bodyHash?: string;
  title?: string;
  description?: string;
  canonical?: string;
  noindex?: boolean;
}

/** Where a page leads. It is stored whole, so that it can be judged again from another depth or with other limits. */
export interface Outlinks {
  /** Distinct and absolute. */
  links?: string[];
  /** Why none of `links` is followed: `nofollow` or `no-auto-links`. */
  unfollowed?: string;
  /** Those of `links` that the `next` hook took out. */
  dropped?: string[];
  /** Links, or the target of a redirect, that would end the crawl's session. */
  signOut?: string[];
  /** Links past the limit for one page. */
  surplus?: number;
  /** With `checkAssets`: what a page or a style sheet loads, distinct and absolute. */
  assets?: string[];
  enqueued?: CrawlRequest[];
  /** Of a sitemap index. */
  sitemaps?: string[];
}

/** Only a 2xx reply with a body is parsed and handled, and so may have more than `facts` and `warc`. */
export interface Reading {
  facts: Facts;
  outlinks?: Outlinks;
  data?: Json[];
  /** The HTML is only a shell for scripts, and was not rendered. */
  isShell?: boolean;
  /** A gzipped WARC record. */
  warc?: Buffer;
  failure?: Failure;
}

/** All the ways in which a stored answer leads on: its links, or its redirect. */
export interface Onward extends Outlinks {
  status?: number;
  bodyHash?: string;
  location?: string;
  /** The round in which to request the redirect's target again. */
  again?: number;
}
