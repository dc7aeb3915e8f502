import { toMs } from '../../model/duration.js';
import { headerOf } from '../../model/headers.js';
import { usesBrowser } from '../../model/options.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { HeaderMap, Reply } from '../../model/reply.js';
import type { UrlRow } from '../../storage/rows.js';
import { unpackResponse } from '../../storage/warc.js';
import type { Context } from '../context.js';
import type { EarlierCopy } from './earlier-crawl.js';
import { hasPage } from './earlier-crawl.js';

// When the earlier crawl's copy of a page may stand in for a request, or for a body.

/** The request headers that ask whether a response is still current. */
export function validatorsOf(headers: HeaderMap): Record<string, string> | undefined {
  const [tag, modified] = [headerOf(headers, 'etag'), headerOf(headers, 'last-modified')];
  if (!tag && !modified) return undefined;
  return { ...(tag && { 'if-none-match': tag }), ...(modified && { 'if-modified-since': modified }) };
}

export const confirmedAtOf = ({ confirmedAt, triedAt }: UrlRow): number | undefined => confirmedAt ?? triedAt;

/** Whether a URL is answered from the earlier crawl, with no request. */
export function isAnsweredFromCopy({ crawl, clock }: Context, url: UrlRow, earlier: UrlRow | undefined): boolean {
  const { maxAge } = crawl.settings;
  if (crawl.since?.replay) return true;
  if (maxAge === undefined || url.role || url.round || earlier?.state !== 'fetched' || earlier.lastAttempt)
    return false;
  return clock.now() - (confirmedAtOf(earlier) ?? 0) < toMs(maxAge);
}

/** The headers to add to a request. A page that is rendered is fetched whole, since its scripts may load other data. */
export function conditionsFor(
  { crawl }: Context,
  request: QueuedUrl,
  earlier: UrlRow | undefined,
  copy: EarlierCopy | undefined,
): Record<string, string> | undefined {
  const isPage = !request.role || request.role === 'unlinked';
  if (!isPage || request.method || !earlier || !hasPage(earlier) || !copy) return undefined;
  if (copy.result.likeness) return copy.result.validators;
  // A line of format 1 has neither, and its stored headers may be those of a rendered page's shell.
  return copy.warc && !usesBrowser(crawl.settings) ? validatorsOf(unpackResponse(copy.warc).headers) : undefined;
}

/** Whether a copy has the body of a page, as against that of an error or a redirect. */
export const holdsPage = ({ result }: EarlierCopy): boolean =>
  result.location === undefined && (result.kept === true || (result.status ?? 300) < 300);

/** The reply that the earlier crawl got, for reading it anew. */
export function storedReply({ result, warc }: EarlierCopy): Reply | undefined {
  return warc && { status: result.kept ? 200 : (result.status ?? 200), ...unpackResponse(warc) };
}
