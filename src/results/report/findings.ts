import { type Counts, count } from '../../model/counts.js';
import type { PageRecord } from '../../model/record.js';
import { toRecord } from '../record.js';
import { batchesOf, type CrawlSource } from '../source.js';

/** A report's size and memory stop growing here. Its counts and charts cover every record. */
export const REPORT_LIMITS = { pages: 250_000, brokenLinks: 10_000, redirects: 50_000, examples: 10, top: 10 };

/** These are the crawler's own troubles with a page that a browser would show. */
const NOT_BROKEN = ['handler', 'too-large', 'crash', 'render', 'requester', 'retry-after'];
const LONGEST_TITLE = 200;
const LONGEST_SPAN = 2000;

/** The first few of many. */
export interface Sample {
  count: number;
  urls: string[];
}

export interface BrokenLink {
  record: PageRecord;
  from: Sample;
}

function addTo(sample: Sample, url: string): void {
  if (sample.count++ < REPORT_LIMITS.examples) sample.urls.push(url);
}

/** Pages that share a value. */
class Twins {
  readonly #first = new Map<string, string>();
  readonly groups = new Map<string, Sample>();

  add(value: string, url: string): void {
    const first = this.#first.get(value);
    if (first === undefined) return void this.#first.set(value, url);
    const group = this.groups.get(value) ?? { count: 1, urls: [first] };
    this.groups.set(value, group);
    addTo(group, url);
  }
}

class Top {
  readonly records: PageRecord[] = [];

  constructor(private readonly field: 'durationMs' | 'bytes') {}

  add(record: PageRecord): void {
    const { records, field } = this;
    if ((record[field] ?? 0) <= (records[REPORT_LIMITS.top - 1]?.[field] ?? 0)) return;
    records.push(record);
    records.sort((a, b) => (b[field] ?? 0) - (a[field] ?? 0)).splice(REPORT_LIMITS.top);
  }
}

/** Fetched pages by time, in steps that grow with the crawl. */
class Timeline {
  stepMs = 100;
  pages = new Map<number, number>();

  add(time: number, pages = 1): void {
    const step = time - (time % this.stepMs);
    this.pages.set(step, (this.pages.get(step) ?? 0) + pages);
    if (this.pages.size <= LONGEST_SPAN) return;
    const finer = this.pages;
    this.pages = new Map();
    this.stepMs *= 10;
    for (const [earlier, count] of finer) this.add(earlier, count);
  }
}

/** What the report says beyond the status. */
export class Findings {
  records = 0;
  brokenCount = 0;
  /** For the table: URL, state, status or reason, depth, bytes, milliseconds and title. */
  readonly rows: (string | number)[][] = [];
  readonly depths: Counts = {};
  readonly statuses: Counts = {};
  readonly timeline = new Timeline();
  readonly slowest = new Top('durationMs');
  readonly largest = new Top('bytes');
  readonly titles = new Twins();
  readonly bodies = new Twins();
  readonly broken = new Map<string, BrokenLink>();
  readonly redirects = new Map<string, string>();

  static async of(source: CrawlSource, signal?: AbortSignal): Promise<Findings> {
    const findings = new Findings();
    for await (const entries of batchesOf(source)) {
      signal?.throwIfAborted();
      for (const { request, result } of entries) findings.#add(toRecord(request, result));
    }
    if (findings.broken.size > 0) await findings.#findReferrers(source, signal);
    return findings;
  }

  /** Each from a URL that nothing redirects to. */
  get redirectChains(): string[][] {
    const targets = new Set(this.redirects.values());
    return [...this.redirects.keys()].filter((url) => !targets.has(url)).map((url) => this.#chainFrom(url));
  }

  #chainFrom(start: string): string[] {
    const chain = new Set([start]);
    for (const url of chain) chain.add(this.redirects.get(url) ?? url);
    return [...chain];
  }

  #add(record: PageRecord): void {
    const { url, state, status, reason, depth, bytes, durationMs, location, bodyHash, fetchedAt } = record;
    const title = record.title?.slice(0, LONGEST_TITLE) ?? '';
    const isListed = this.records++ < REPORT_LIMITS.pages;
    const outcome = reason && reason !== 'http-status' ? reason : (status ?? '');
    if (isListed) this.rows.push([url, state, outcome, depth, bytes ?? '', durationMs ?? '', title]);
    if (status) count(this.statuses, status);
    if (state === 'redirected' && location && this.redirects.size < REPORT_LIMITS.redirects) {
      this.redirects.set(url, location);
    }
    if (state === 'failed' && !NOT_BROKEN.includes(reason ?? '') && this.brokenCount++ < REPORT_LIMITS.brokenLinks) {
      this.broken.set(url, { record, from: { count: 0, urls: [] } });
    }
    if (state !== 'fetched') return;
    count(this.depths, depth);
    if (fetchedAt) this.timeline.add(Date.parse(fetchedAt));
    this.slowest.add(record);
    this.largest.add(record);
    if (isListed && title) this.titles.add(record.title ?? '', url);
    if (isListed && bodyHash) this.bodies.add(bodyHash, url);
  }

  /** A second walk, since a page is stored before its links turn out to be broken. */
  async #findReferrers(source: CrawlSource, signal?: AbortSignal): Promise<void> {
    const targets = new Map(this.broken);
    for (const url of this.redirects.keys()) {
      const end = this.broken.get(this.#chainFrom(url).at(-1) ?? url);
      if (end) targets.set(url, end);
    }
    for await (const entries of batchesOf(source)) {
      signal?.throwIfAborted();
      for (const { request, result } of entries) {
        const links = (result?.links ?? []).concat(result?.enqueued?.map(({ url }) => url) ?? []);
        const hit = links.filter((link) => targets.has(link));
        for (const link of new Set(hit.map((url) => targets.get(url)))) if (link) addTo(link.from, request.url);
      }
    }
  }
}
