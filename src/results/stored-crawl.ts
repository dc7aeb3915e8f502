import { DamagedCrawlError } from '../model/errors.js';
import type { PageRecord } from '../model/record.js';
import { keyOf, type RequestInput } from '../model/request.js';
import { toSeed } from '../model/seeds.js';
import type { CrawlStatus } from '../model/status.js';
import { isPdf, mayBePdf } from '../page/is-text.js';
import type { MarkdownOptions } from '../page/markdown.js';
import { mediaTypeOf } from '../page/media-type.js';
import { type MemberReader, memberReader } from './bodies.js';
import type { ChangesOptions, PageChange } from './changes.js';
import type { CheckOptions, CheckResult } from './check/faults.js';
import type { Destination } from './destination.js';
import type { ExportOptions } from './export/options.js';
import type { ExportTotals } from './export/selection.js';
import { toRecord } from './record.js';
import { batchesOf, type CrawlSource, type Entry } from './source.js';
import { type StoredPage, toStoredPage } from './stored-page.js';
import type { Whereabouts } from './whereabouts.js';
import { type Explanation, explain } from './why.js';

export interface PageOptions extends MarkdownOptions {
  /** With `false`, a PDF has no `text` or `markdown`, which saves the seconds that reading one may take. */
  readPdfs?: boolean;
}

/** A crawl's results, also while it runs. */
export class StoredCrawl {
  constructor(
    private readonly source: CrawlSource,
    /** Lets go of the crawl's files. */
    readonly close: () => Promise<void> = async () => {},
    /** How the commands that the report suggests name the crawl. */
    private readonly whereabouts?: Whereabouts,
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

  /** The records with their content. The options shape each page's `markdown`. */
  async *pages(options?: PageOptions): AsyncGenerator<StoredPage> {
    for await (const entries of batchesOf(this.source)) {
      const read = memberReader(this.source, entries);
      for (const entry of entries) yield await readPage(entry, read, options);
    }
  }

  async page(request: RequestInput, options?: PageOptions): Promise<StoredPage | undefined> {
    const entry = await this.source.find(keyOf(toSeed(request).request));
    return entry && readPage(entry, memberReader(this.source), options);
  }

  /** The pages that were added, changed or removed since the earlier crawl. */
  async *changes(options?: ChangesOptions): AsyncGenerator<PageChange> {
    yield* (await import('./changes.js')).changesOf(this.source, options);
  }

  /** The chain of links to a URL, or what left it out. */
  async why(request: RequestInput): Promise<Explanation> {
    return explain(this.source, toSeed(request).request);
  }

  /** The broken pages, assets, anchors and outside links, with the links that lead to each. */
  async check(options?: CheckOptions): Promise<CheckResult> {
    return (await import('./check/check.js')).checkCrawl(this.source, options);
  }

  async export(options: ExportOptions): Promise<ExportTotals> {
    return (await import('./export/export.js')).exportCrawl(this.source, options);
  }

  /** Writes one self-contained HTML file. */
  async report(to: Destination): Promise<void> {
    return (await import('./report/report.js')).writeReport(this.source, to, { whereabouts: this.whereabouts });
  }
}

async function readPage(
  entry: Entry,
  read: MemberReader,
  { readPdfs = true, ...options }: PageOptions = {},
): Promise<StoredPage> {
  const place = entry.result?.warc;
  const member = place && (await read(place));
  if (place && !member) throw new DamagedCrawlError([place.blob]);
  const page = toStoredPage(entry, member, options);
  const type = mediaTypeOf({ 'content-type': page.contentType });
  if (!readPdfs || !member || !mayBePdf(type) || !isPdf(type, page.body)) return page;
  const { convert } = await import('./convert.js');
  const pdf = await convert(entry.request, member, { forms: ['text', 'markdown'] });
  return toStoredPage(entry, member, { pdf });
}
