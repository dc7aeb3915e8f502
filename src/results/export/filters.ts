import { toPattern } from '../../model/patterns.js';
import type { Change } from '../../model/record.js';
import { mediaTypeOf, typeFilter } from '../../page/media-type.js';
import type { CrawlSource, Entry } from '../source.js';
import type { Filters } from './options.js';

/**
 * Returns the test for an entry. A page that no link reaches any more has no record, so it passes only if its change is
 * asked for.
 */
export async function filterOf(source: CrawlSource, filters: Filters): Promise<(entry: Entry) => boolean> {
  const { state = [], change = [], type = [], url = [], exclude = [] } = filters;
  const wanted = url.map(toPattern);
  const unwanted = exclude.map(toPattern);
  const isContentType = typeFilter(type.filter((name) => name.includes('/')));
  const hasType = ({ request, result }: Entry): boolean =>
    (request.type !== undefined && type.includes(request.type)) ||
    (result?.contentType !== undefined && isContentType(mediaTypeOf({ 'content-type': result.contentType })));
  const isFirst = change.length > 0 && (await source.status()).since === undefined;
  const hasChange = (entry: Entry): boolean => change.some((kind) => kind === changeOf(entry, isFirst));
  return (entry) =>
    (change.length === 0 ? entry.request.role !== 'unlinked' : hasChange(entry)) &&
    (state.length === 0 || state.includes(entry.result?.state ?? 'pending')) &&
    (type.length === 0 || hasType(entry)) &&
    (wanted.length === 0 || wanted.some((pattern) => pattern.test(entry.request.url))) &&
    !unwanted.some((pattern) => pattern.test(entry.request.url));
}

/** Every page of a first crawl counts as added, so that a nightly job needs no other command for its first night. */
function changeOf({ request, result }: Entry, isFirst: boolean): Change | undefined {
  return isFirst && result?.state === 'fetched' && !request.role ? 'added' : result?.change;
}

/** Whether an entry has a body that is the page's content: it was fetched, or an earlier page's copy stands in. */
export const hasContent = ({ result }: Entry): boolean =>
  result?.warc !== undefined && (result.state === 'fetched' || (result.change === 'unknown' && !result.location));
