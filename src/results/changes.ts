import { pMapIterable } from 'p-map';
import type { Change } from '../model/record.js';
import { POOL_CONCURRENCY } from '../page/pool.js';
import type { WarcLocation } from '../storage/lines.js';
import { memberReader } from './bodies.js';
import { compare, type FieldChange } from './changes.task.js';
import { type Converted, convert } from './convert.js';
import { type Filters, parseExport } from './export/options.js';
import { Selection } from './export/selection.js';
import { type CrawlSource, type Entry, throwIfDamaged } from './source.js';

/** How a page differs from its copy in the earlier crawl. */
export interface PageChange {
  url: string;
  key?: string;
  change: Change;
  title?: string;
  /** A unified diff of the Markdown, if that differs. */
  diff?: string;
  /** The title and the fields of emitted data, where they differ. */
  fields?: FieldChange[];
  /** Why there is no diff, if a copy could not be converted. */
  fault?: string;
}

export interface ChangesOptions extends Filters {
  /** Adds `diff` and `fields`. */
  diff?: boolean;
}

export const LISTED_CHANGES: Change[] = ['added', 'changed', 'removed'];

/** The pages that were added, changed or removed, unless `change` asks for others. */
export async function* changesOf(source: CrawlSource, options: ChangesOptions = {}): AsyncGenerator<PageChange> {
  const { diff, change, ...filters } = options;
  const selection = new Selection(
    source,
    parseExport({ ...filters, change: change?.length ? change : LISTED_CHANGES }),
  );
  if (diff) {
    const describe = (entry: Entry): Promise<PageChange> => withDiff(source, entry, selection.damaged);
    yield* pMapIterable(selection.pages(), describe, { concurrency: POOL_CONCURRENCY });
  } else {
    for await (const entry of selection.pages()) yield toPageChange(entry);
  }
  throwIfDamaged(selection.damaged);
}

/** For an entry that has passed a filter by `change`. If it has none, it is of a first crawl, and counts as added. */
export function toPageChange({ request: { url, key }, result }: Entry): PageChange {
  const change = result?.change ?? 'added';
  const title = change === 'removed' ? result?.before?.title : result?.title;
  return { url, ...(key !== undefined && { key }), change, ...(title !== undefined && { title }) };
}

/** An added page is compared with nothing, and so is a removed one. Files that cannot be read go to `damaged`. */
export async function withDiff(source: CrawlSource, entry: Entry, damaged?: Set<string>): Promise<PageChange> {
  const page = toPageChange(entry);
  if (!LISTED_CHANGES.includes(page.change)) return page;
  async function markdownAt(place: WarcLocation | undefined): Promise<Converted> {
    if (!place) return {};
    const converted = await convert(entry.request, await memberReader(source)(place), { forms: ['markdown'] });
    if (converted.isDamaged) damaged?.add(place.blob);
    return converted;
  }
  const before = entry.result?.before;
  const after = page.change === 'removed' ? undefined : entry.result;
  const [earlier, present] = await Promise.all([markdownAt(before?.warc), markdownAt(after?.warc)]);
  const fault = earlier.fault ?? present.fault;
  const differences = await compare({
    url: page.url,
    before: { title: before?.title, data: before?.data, markdown: fault ? undefined : earlier.markdown },
    after: { title: after?.title, data: after?.data, markdown: fault ? undefined : present.markdown },
  });
  return { ...page, ...differences, ...(fault !== undefined && { fault }) };
}
