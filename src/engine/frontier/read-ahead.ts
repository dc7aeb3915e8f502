import { idOf } from '../../model/request.js';
import type { Line, Result } from '../../storage/lines.js';
import type { CrawlRow } from '../../storage/rows.js';
import { Discovery } from '../commit/discovery.js';
import type { Commit } from '../commit/follow.js';
import { follow } from '../commit/follow.js';
import { Revisions } from '../commit/revisions.js';
import type { Context } from '../context.js';
import { lookAheadOf } from '../run-limits.js';
import type { Added } from './chunks.js';

// A host that has nothing to start need not wait for the commit of the pages that it has just fetched. Their new links
// are started at once, from rows and chunks that exist only in memory. Nothing is lost if the worker dies, since those
// pages are not committed either. Without this, a chain of pages would cost a segment for each.

/** A page with more links is worth a commit. */
const MOST_LINKS = 1000;

/** Only where no level waits for another, and no other lane for a commit. */
export const mayReadAhead = (crawl: CrawlRow): boolean =>
  crawl.lanes === 1 && lookAheadOf(crawl) === Infinity && crawl.settings.maxPagesPerHost === undefined;

/** Whether reading ahead starts all the work that a line's commit would. */
export function isReadAhead(line: Line): line is Result {
  if (line.kind !== 'result' || line.state !== 'fetched' || line.request.role) return false;
  return (line.links?.length ?? 0) + (line.enqueued?.length ?? 0) <= MOST_LINKS;
}

/** What committing some pages would add to the frontier: the URLs that are new, as rows of version 0. */
export function readAhead(context: Context, pages: Result[], isAtWork: (id: string) => boolean): Promise<Added> {
  const revisions = new Revisions(context, `ahead.${idOf(pages[0]?.request ?? { url: '' })}`, false);
  const commit: Commit = { context, revisions, discovery: new Discovery(context, revisions) };
  const record = { lane: context.lane, seq: 0, offset: 0, length: 0 };
  for (const page of pages) follow(commit, { page, record, from: page.request });
  return revisions.preview((id) => !isAtWork(id));
}
