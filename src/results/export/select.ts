import { toPattern } from '../../model/patterns.js';
import { mediaTypeOf, typeFilter } from '../../page/media-type.js';
import { batchesOf, type CrawlSource, type Entry } from '../source.js';
import type { Filters } from './options.js';

/** What every format reads: the batches that are left after the filters, and where their bodies are. */
export interface Selection {
  source: CrawlSource;
  batches: AsyncIterable<Entry[]>;
  totals: ExportTotals;
}

export interface ExportTotals {
  /** Rows, WARC responses or Markdown pages. */
  written: number;
  /** CSV cells that were cut to what Excel can hold. */
  cutCells: number;
}

export function select(source: CrawlSource, filters: Filters): Selection {
  const passes = toTest(filters);
  async function* batches(): AsyncGenerator<Entry[]> {
    for await (const entries of batchesOf(source)) yield entries.filter(passes);
  }
  return { source, batches: batches(), totals: { written: 0, cutCells: 0 } };
}

function toTest({ state = [], type = [], url = [], exclude = [] }: Filters): (entry: Entry) => boolean {
  const wanted = url.map(toPattern);
  const unwanted = exclude.map(toPattern);
  const isContentType = typeFilter(type.filter((name) => name.includes('/')));
  const hasType = ({ request, result }: Entry): boolean =>
    (request.type !== undefined && type.includes(request.type)) ||
    (result?.contentType !== undefined && isContentType(mediaTypeOf({ 'content-type': result.contentType })));
  return (entry) =>
    (state.length === 0 || state.includes(entry.result?.state ?? 'pending')) &&
    (type.length === 0 || hasType(entry)) &&
    (wanted.length === 0 || wanted.some((pattern) => pattern.test(entry.request.url))) &&
    !unwanted.some((pattern) => pattern.test(entry.request.url));
}
