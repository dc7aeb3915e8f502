import { type Counts, count } from '../../model/counts.js';
import type { PageRecord } from '../../model/record.js';
import type { CrawlStatus } from '../../model/status.js';
import { Checker } from '../check/check.js';
import type { Fault, RedirectChain } from '../check/faults.js';
import type { Notice } from '../outcome.js';
import { batchesOf, type CrawlSource, type Entry } from '../source.js';
import type { Whereabouts } from '../whereabouts.js';
import { type Rate, Timeline } from './timeline.js';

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

/** The URLs of pages that are alike, and the title of one. */
export interface Duplicates extends Sample<string> {
  title?: string;
}

/** What the report and the console say beyond the status. It takes a walk through every record. */
export interface Findings {
  /** Those that most pages link to come first. */
  faults: Sample<Fault>;
  /** Faulty ones come first, and then long ones. */
  chains: Sample<RedirectChain>;
  /** What keeps the faults from being all that there are. */
  unchecked: Notice[];
  statuses: Counts;
  rate: Rate;
  slowest: ListedPage[];
  largest: ListedPage[];
  sameTitle: Sample<Duplicates>;
  sameBody: Sample<Duplicates>;
  /** How many of the fetched pages were compared, to find duplicates. */
  compared: { count: number; of: number };
}

export interface FindingsOptions {
  whereabouts?: Whereabouts;
  signal?: AbortSignal;
  /** Sees every batch, so that the caller needs no walk of its own. */
  onBatch?(entries: Entry[]): void;
}

export async function findingsOf(
  source: CrawlSource,
  status: CrawlStatus,
  options: FindingsOptions,
): Promise<Findings> {
  const { whereabouts, signal, onBatch } = options;
  const limits = { maxFaults: REPORT_LIMITS.faults, maxReferrers: REPORT_LIMITS.examples };
  const checker = new Checker(source, status, { anchors: false, ...limits, whereabouts, signal });
  const audit = new Audit();
  for await (const entries of batchesOf(source)) {
    await checker.add(entries);
    for (const entry of entries) audit.add(entry);
    onBatch?.(entries);
  }
  const { faults, faultCount, redirects, gaps, notes } = await checker.result();
  const isFaulty = ({ end }: RedirectChain): number => Number(end === 'broken' || end === 'loop');
  return {
    faults: { first: faults.sort((a, b) => b.pageCount - a.pageCount), count: faultCount },
    chains: sampleOf(redirects.sort((a, b) => isFaulty(b) - isFaulty(a) || b.hops.length - a.hops.length)),
    unchecked: [...gaps, ...notes],
    ...audit.result(),
  };
}

const sampleOf = <T>(all: T[]): Sample<T> => ({ first: all.slice(0, REPORT_LIMITS.groups), count: all.length });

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

/** Pages that share a value. */
class Groups {
  readonly #firstUrls = new Map<string, string>();
  readonly #groups = new Map<string, Duplicates>();

  add(value: string | undefined, { url, title }: ListedPage): void {
    if (!value) return;
    const firstUrl = this.#firstUrls.get(value);
    if (firstUrl === undefined) return void this.#firstUrls.set(value, url);
    const group = this.#groups.get(value) ?? { title, first: [firstUrl], count: 1 };
    this.#groups.set(value, group);
    if (group.count++ < REPORT_LIMITS.examples) group.first.push(url);
  }

  largest(): Sample<Duplicates> {
    return sampleOf([...this.#groups.values()].sort((a, b) => b.count - a.count));
  }
}

/** Puts a page among the few that have the highest values of a field, if it belongs there. */
function rank(top: ListedPage[], field: 'durationMs' | 'bytes', page: ListedPage): void {
  if ((page[field] ?? 0) <= (top[REPORT_LIMITS.examples - 1]?.[field] ?? 0)) return;
  top.push(page);
  top.sort((a, b) => (b[field] ?? 0) - (a[field] ?? 0)).splice(REPORT_LIMITS.examples);
}

/** The findings that are not about links. */
class Audit {
  readonly #statuses: Counts = {};
  readonly #timeline = new Timeline();
  readonly #slowest: ListedPage[] = [];
  readonly #largest: ListedPage[] = [];
  readonly #titles = new Groups();
  readonly #bodies = new Groups();
  #fetched = 0;

  add(entry: Entry): void {
    const { result } = entry;
    if (result?.status) count(this.#statuses, result.status);
    if (result?.state !== 'fetched') return;
    if (result.requested) this.#timeline.add(result.startedAt);
    const page = toListed(entry);
    rank(this.#slowest, 'durationMs', page);
    rank(this.#largest, 'bytes', page);
    if (this.#fetched++ >= REPORT_LIMITS.pages) return;
    this.#titles.add(result.title, page);
    this.#bodies.add(result.bodyHash, page);
  }

  result(): Omit<Findings, 'faults' | 'chains' | 'unchecked'> {
    return {
      statuses: this.#statuses,
      rate: this.#timeline.rate(),
      slowest: this.#slowest,
      largest: this.#largest,
      sameTitle: this.#titles.largest(),
      sameBody: this.#bodies.largest(),
      compared: { count: Math.min(this.#fetched, REPORT_LIMITS.pages), of: this.#fetched },
    };
  }
}
