import { LRUCache } from 'lru-cache';
import { hostOf } from '../model/url.js';
import { filterOf } from './export/filters.js';
import type { Filters } from './export/options.js';
import { outcomeOf } from './record.js';
import { matcher, searchTextOf } from './search.js';
import type { Batch, CrawlSource, Entry } from './source.js';

type FacetValue = string | number | undefined;

/** Fields that have few values, by which a search can be narrowed. A page of a first crawl is found as added. */
const FACETS = {
  state: (entry) => outcomeOf(entry).state,
  reason: (entry) => outcomeOf(entry).reason,
  change: ({ result }) => result?.change ?? 'added',
  status: ({ result }) => result?.status,
  host: ({ request }) => hostOf(request.url),
  depth: ({ request }) => request.depth,
} satisfies Record<string, (entry: Entry) => FacetValue>;

type Facet = keyof typeof FACETS;

const FACET_NAMES = Object.keys(FACETS) as Facet[];

export interface PageQuery extends Filters, Partial<Record<Exclude<Facet, keyof Filters>, string[]>> {
  /** Words that all have to be in the URL or the title. */
  q?: string;
}

/** Enough of a batch to tell that a search finds nothing in it, without reading it again. */
interface BatchSummary {
  /** A line for each entry. */
  texts: string;
  /** The values that occur. A facet that is missing may have any. */
  facets: Partial<Record<Facet, string[]>>;
  count: number;
  next?: string;
}

/** Of crawls that have ended, whose batches no longer change. That is room for about 1.5 million pages. */
const summaries = new LRUCache<string, BatchSummary>({
  maxSize: 128e6,
  sizeCalculation: ({ texts, facets }) => texts.length + 50 * Object.values(facets).flat().length + 200,
});

const textOf = ({ request, result }: Entry): string => searchTextOf({ url: request.url, title: result?.title });

function summaryOf(entries: Entry[], facets: Facet[], next: string | undefined): BatchSummary {
  const valuesOf = (facet: Facet): string[] => [...new Set(entries.map<FacetValue>(FACETS[facet]))].map(String);
  return {
    texts: entries.map(textOf).join('\n'),
    facets: Object.fromEntries(facets.map((facet) => [facet, valuesOf(facet)])),
    count: entries.length,
    next,
  };
}

/** Returns the function that searches the batch at a cursor. What it does not find counts as `passedOver`. */
export async function searcherOf(source: CrawlSource, query: PageQuery): Promise<(cursor: string) => Promise<Batch>> {
  const { id, createdAt, endedAt, state } = await source.status();
  const passes = await filterOf(source, query);
  const matches = matcher(query.q ?? '');
  const asked = FACET_NAMES.filter((facet) => query[facet]?.length);
  const isAsked = (facet: Facet, value: FacetValue): boolean => (query[facet] as string[]).includes(String(value));
  const fits = (entry: Entry, facets: Facet[]): boolean =>
    facets.every((facet) => isAsked(facet, FACETS[facet](entry))) && passes(entry) && matches(textOf(entry));
  const mayHold = ({ texts, facets }: BatchSummary): boolean =>
    asked.every((facet) => facets[facet]?.some((value) => isAsked(facet, value)) ?? true) &&
    matches(texts) &&
    texts.split('\n').some(matches);
  // An entry that the source offers to pass over may be nearer to a seed by now, so its depth says nothing.
  const withoutDepth = (facets: Facet[]): Facet[] => facets.filter((facet) => facet !== 'depth');
  const askedEarly = withoutDepth(asked);

  return async (cursor) => {
    const key = `${id} ${createdAt} ${endedAt} ${cursor}`;
    const known = state === 'running' ? undefined : summaries.get(key);
    if (known && !mayHold(known)) return { entries: [], passedOver: known.count, next: known.next };

    const passedOver: Entry[] = [];
    const { entries, next, damaged } = await source.batch(cursor, (entry) => {
      const isWanted = fits(entry, askedEarly);
      if (!isWanted) passedOver.push(entry);
      return isWanted;
    });
    const all = entries.concat(passedOver);
    if (state !== 'running' && !damaged?.length && !known?.facets.depth) {
      summaries.set(key, summaryOf(all, passedOver.length > 0 ? withoutDepth(FACET_NAMES) : FACET_NAMES, next));
    }
    const found = entries.filter((entry) => fits(entry, asked));
    return { entries: found, passedOver: all.length - found.length, next, damaged };
  };
}
