import type { PageRecord } from '../../model/record.js';
import type { Entry } from '../source.js';

// How much of a crawl the report and the console list.

/** A report's size and memory stop growing here. Its counts and charts cover every record. */
export const REPORT_LIMITS = {
  pages: 250_000,
  faults: 10_000,
  changes: 10_000,
  diffs: 200,
  diffLength: 20_000,
  groups: 500,
  examples: 10,
  titleLength: 200,
};

/** The first few of many. */
export interface Sample<T> {
  first: T[];
  count: number;
}

/** As much of a record as a table shows. */
export type ListedPage = Pick<
  PageRecord,
  'url' | 'key' | 'title' | 'state' | 'status' | 'reason' | 'depth' | 'bytes' | 'durationMs'
>;

export const sampleOf = <T>(all: T[]): Sample<T> => ({ first: all.slice(0, REPORT_LIMITS.groups), count: all.length });

const graphemes = new Intl.Segmenter();

/** Cuts between two characters as a reader sees them, and so never inside an emoji. */
export function shortTitle(title: string | undefined): string | undefined {
  if (title === undefined || title.length <= REPORT_LIMITS.titleLength) return title;
  return `${title.slice(0, graphemes.segment(title).containing(REPORT_LIMITS.titleLength)?.index)}…`;
}

export function toListed({ request: { url, key, depth }, result }: Entry): ListedPage {
  const { title, state = 'pending', status, reason, bytes, durationMs } = result ?? {};
  return { url, key, title: shortTitle(title), state, status, reason, depth, bytes, durationMs };
}
