import { type Counts, count } from '../../model/counts.js';
import type { Entry } from '../source.js';
import { type ListedPage, REPORT_LIMITS, type Sample, sampleOf, toListed } from './listing.js';
import { type Rate, Timeline } from './timeline.js';

/** The URLs of pages that are alike, and the title of one. */
export interface Duplicates extends Sample<string> {
  title?: string;
}

/** The findings that are not about links. */
export interface AuditResult {
  statuses: Counts;
  rate: Rate;
  slowest: ListedPage[];
  largest: ListedPage[];
  sameTitle: Sample<Duplicates>;
  sameBody: Sample<Duplicates>;
  /** How many of the fetched pages were compared, to find duplicates. */
  compared: { count: number; of: number };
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

export class Auditor {
  readonly #statuses: Counts = {};
  readonly #timeline = new Timeline();
  readonly #slowest: ListedPage[] = [];
  readonly #largest: ListedPage[] = [];
  readonly #titles = new Groups();
  readonly #bodies = new Groups();
  #fetched = 0;

  add(entries: Entry[]): void {
    for (const entry of entries) this.#addOne(entry);
  }

  #addOne(entry: Entry): void {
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

  result(): AuditResult {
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
