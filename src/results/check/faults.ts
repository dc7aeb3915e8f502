import type { Notice } from '../outcome.js';
import type { Whereabouts } from '../whereabouts.js';

// What a check finds. This also runs in a browser.

export const FAULT_KINDS = ['page', 'asset', 'anchor', 'external'] as const;

/** `external` is a link or an asset outside the scope. */
export type FaultKind = (typeof FAULT_KINDS)[number];

/** One answer on a link's way. */
export interface Hop {
  url: string;
  status?: number;
}

/** A link that has to be mended. */
export interface Referrer {
  /** The page or style sheet that holds it. */
  page: string;
  /** Where the link points, made absolute. With a redirect on the way, this is not the broken URL. */
  href: string;
  /** The link's text, or an image's `alt`. */
  text: string;
  /** The link as it stands in the source. Absent if a handler enqueued it. */
  written?: string;
  /** The redirects from `href` to the broken URL, `href` first. */
  via?: Hop[];
}

export interface Fault {
  /** Of a missing anchor, with its fragment. */
  url: string;
  kind: FaultKind;
  /** The HTTP status, if there was an answer. */
  status?: number;
  /** The record's reason, or `missing-anchor`. */
  reason: string;
  message: string;
  /** How many pages link to it, also those past `maxReferrers`. */
  pageCount: number;
  /** Empty for a seed, and for a URL that only a sitemap names. */
  from: Referrer[];
}

export interface RedirectChain {
  /** From a URL that nothing redirects to, up to and with the last answer. A loop ends with a URL that it had before. */
  hops: Hop[];
  /** `unseen`: the last URL was not requested, being out of scope or still pending. */
  end: 'ok' | 'broken' | 'loop' | 'unseen';
}

export interface CheckResult {
  /** Sorted by kind and URL. */
  faults: Fault[];
  /** Of all faults, also those past `maxFaults`. */
  faultCount: number;
  redirects: RedirectChain[];
  /** How many of each were looked at. */
  checked: Record<FaultKind, number>;
  /** The parts of the site that were not seen. With any of these, an empty `faults` is no all-clear. */
  gaps: Notice[];
  /** What was left unchecked on purpose, or is not the site's to mend. */
  notes: Notice[];
}

export interface CheckOptions {
  /** Whether to look for missing anchors, which reads every stored page. @default true */
  anchors?: boolean;
  /** How many faults to list. @default all */
  maxFaults?: number;
  /** How many pages to list for each fault. @default all */
  maxReferrers?: number;
  /** How suggested commands name the crawl. */
  whereabouts?: Whereabouts;
  signal?: AbortSignal;
}

export const CHECK_FORMATS = ['text', 'json', 'csv', 'junit'] as const;

export type CheckFormat = (typeof CHECK_FORMATS)[number];
