import type { State } from './queued-url.js';
import type { Facts } from './reading.js';
import type { Json } from './request.js';

export const CHANGES = ['added', 'changed', 'unchanged', 'removed', 'unknown'] as const;

/** How a page compares with the earlier crawl. */
export type Change = (typeof CHANGES)[number];

/** What a crawl holds on one URL. */
export interface PageRecord extends Facts {
  url: string;
  state: State;
  /** The shortest link distance from a seed, and the page and seed on that path. */
  depth: number;
  parent?: string;
  seed: string;
  attempts: number;
  status?: number;
  fetchedAt?: string;
  durationMs?: number;
  location?: string;
  /** A stable word, such as `http-status` or `robots`. */
  reason?: string;
  message?: string;
  /** An out-of-scope link that was only checked. */
  external?: true;
  /** A style sheet, script, image or the like that was only checked. */
  asset?: true;
  /** Only in a crawl that has an earlier one to consult. */
  change?: Change;
  key?: string;
  type?: string;
  method?: string;
  meta?: Record<string, Json | undefined>;
  /** What handlers emitted. */
  data?: Json[];
}
