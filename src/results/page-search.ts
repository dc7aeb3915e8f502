import { LRUCache } from 'lru-cache';
import type { PageRecord } from '../model/record.js';
import { filterOf } from './export/filters.js';
import type { Filters } from './export/options.js';
import { toRecord } from './record.js';
import { matcher, searchTextOf } from './search.js';
import type { Batch, CrawlSource } from './source.js';

/** Fields that have few values, by which a search can be narrowed. */
const FACETS = ['state', 'change', 'status', 'host', 'depth', 'reason'] as const;

export interface Search extends Filters, Partial<Record<'status' | 'host' | 'depth' | 'reason', string[]>> {
  /** Words that all have to be in the URL or the title. */
  q?: string;
}

/** Enough of a batch to tell that a search finds nothing in it, without reading it again. */
interface BatchSummary {
  /** A line for each entry. */
  texts: string;
  facets: Set<string>;
  count: number;
  next?: string;
}

/** A batch with only the entries that were found. */
interface SearchedBatch extends Batch {
  /** How many it has in all. */
  count: number;
}

/** Of crawls that have ended, whose batches no longer change. That is room for about 1.5 million pages. */
const summaries = new LRUCache<string, BatchSummary>({
  maxSize: 128e6,
  sizeCalculation: ({ texts, facets }) => texts.length + 50 * facets.size + 200,
});

/** A page of a first crawl has no change, and is found as added. */
const facetOf = (record: PageRecord, facet: (typeof FACETS)[number]): string =>
  `${facet}=${record[facet] ?? (facet === 'change' ? 'added' : '')}`;

/** Returns the function that searches the batch at a cursor. */
export async function searcherOf(
  source: CrawlSource,
  search: Search,
): Promise<(cursor: string) => Promise<SearchedBatch>> {
  const { id, createdAt, endedAt, state } = await source.status();
  const passes = await filterOf(source, search);
  const matches = matcher(search.q ?? '');
  const wanted = FACETS.flatMap((facet) =>
    search[facet]?.length ? { facet, values: search[facet].map((value) => `${facet}=${value}`) } : [],
  );
  const mayHold = ({ texts, facets }: BatchSummary): boolean =>
    wanted.every(({ values }) => values.some((value) => facets.has(value))) &&
    matches(texts) &&
    texts.split('\n').some(matches);

  return async (cursor) => {
    const key = `${id} ${createdAt} ${endedAt} ${cursor}`;
    const known = state === 'running' ? undefined : summaries.get(key);
    if (known && !mayHold(known)) return { entries: [], count: known.count, next: known.next };

    const { entries, next, damaged } = await source.batch(cursor);
    const texts: string[] = [];
    const facets = new Set<string>();
    const found = entries.filter((entry) => {
      const record = toRecord(entry.request, entry.result);
      const text = searchTextOf(record);
      texts.push(text);
      for (const facet of FACETS) facets.add(facetOf(record, facet));
      return (
        matches(text) && wanted.every(({ facet, values }) => values.includes(facetOf(record, facet))) && passes(entry)
      );
    });
    if (state !== 'running' && !damaged?.length)
      summaries.set(key, { texts: texts.join('\n'), facets, count: entries.length, next });
    return { entries: found, count: entries.length, next, damaged };
  };
}
