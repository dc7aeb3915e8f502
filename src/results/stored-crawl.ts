import type { PageRecord } from '../model/record.js';
import { keyOf, type RequestInput } from '../model/request.js';
import { toSeed } from '../model/seeds.js';
import type { CrawlStatus } from '../model/status.js';
import type { Destination } from './destination.js';
import type { ExportOptions } from './export/options.js';
import type { ExportTotals } from './export/select.js';
import { toRecord } from './record.js';
import { batchesOf, type CrawlSource } from './source.js';
import { type StoredPage, toStoredPage, withMembers } from './stored-page.js';
import { type Explanation, explain } from './why.js';

/** A crawl's results, also while it runs. */
export class StoredCrawl {
  constructor(
    private readonly source: CrawlSource,
    /** Lets go of the crawl's files. */
    readonly close: () => Promise<void>,
  ) {}

  status(): Promise<CrawlStatus> {
    return this.source.status();
  }

  /** One for each URL. No body is read. */
  async *records(): AsyncGenerator<PageRecord> {
    for await (const entries of batchesOf(this.source)) {
      for (const { request, result } of entries) yield toRecord(request, result);
    }
  }

  /** The records with their content. */
  async *pages(): AsyncGenerator<StoredPage> {
    for await (const entries of batchesOf(this.source)) {
      for await (const [entry, member] of withMembers(this.source, entries)) yield toStoredPage(entry, member);
    }
  }

  async page(request: RequestInput): Promise<StoredPage | undefined> {
    const entry = await this.source.find(keyOf(toSeed(request).request));
    const place = entry?.result?.warc;
    return entry && toStoredPage(entry, place && (await this.source.read(place.blob, place)));
  }

  /** The chain of links to a URL, or what left it out. */
  async why(request: RequestInput): Promise<Explanation> {
    return explain(this.source, toSeed(request).request);
  }

  async export(options: ExportOptions): Promise<ExportTotals> {
    return (await import('./export/export.js')).exportCrawl(this.source, options);
  }

  /** Writes one self-contained HTML file. */
  async report(to: Destination): Promise<void> {
    return (await import('./report/report.js')).writeReport(this.source, to);
  }
}
