import { queuedUrlOf } from '../../model/queued-url.js';
import { digest } from '../../model/request.js';
import { hostOf } from '../../model/url.js';
import { CHORES, FRONTIER, laneOf, levelPrefix, retryPrefix, workPartition } from '../../storage/keys.js';
import type { Key, Row } from '../../storage/ports.js';
import { type CrawlRow, JOB_DEPTH, type Job, type UrlRow, type Work } from '../../storage/rows.js';

type Crawl = Pick<CrawlRow, 'id' | 'lanes'>;

export const isNewRound = (url: UrlRow): boolean => url.triedRound !== (url.round ?? 0);

/** A late shortcut: a stored page turned out to be nearer to a seed than when its links were followed. */
function needsExpansion(url: UrlRow): boolean {
  const leadsOn = url.state === 'fetched' || url.state === 'redirected';
  return leadsOn && (url.rejudge === true || url.depth < (url.expandedAt ?? 0));
}

/** A forced redirect is expanded first, since its request needs a quota that may never come. */
export function needsFetch(url: UrlRow): boolean {
  if (url.state === 'redirected' && needsExpansion(url)) return false;
  return isNewRound(url) || url.retryAt !== undefined;
}

export const needsWork = (url: UrlRow): boolean => needsFetch(url) || needsExpansion(url);

/** Whether the work cannot add to the number of fetched pages, and so needs no quota. */
const isFree = (url: UrlRow): boolean => url.role !== undefined || url.state === 'fetched' || !needsFetch(url);

/**
 * The one work row that a URL row calls for. Any other row for that URL is spare.
 * Depth only falls, and round and `seq` only rise, so a key that is done with is never needed again:
 * a worker that deletes it late does no harm.
 */
export function workKey(crawl: Crawl, id: string, url: UrlRow): Key {
  const host = hostOf(url.url);
  const prefix =
    url.retryAt === undefined || isNewRound(url) || !needsFetch(url)
      ? levelPrefix(isFree(url) ? CHORES : FRONTIER, url.depth)
      : retryPrefix(url.retryAt);
  return {
    pk: workPartition(crawl.id, laneOf(host, crawl.lanes)),
    sk: `${prefix}${host}#${id}#${url.round ?? 0}.${url.seq ?? ''}`,
  };
}

export function workRow(key: Key, url: UrlRow): Row<Work> {
  const value: Work = { depth: url.depth, free: isFree(url) || undefined, lead: queuedUrlOf(url) };
  return { pk: key.pk, sk: key.sk, value, version: 1 };
}

/** A job has no host. */
export function jobRow(crawl: Crawl, job: Job): Row<Work> {
  const id = digest(JSON.stringify(job));
  return {
    pk: workPartition(crawl.id, laneOf(id, crawl.lanes)),
    sk: `${levelPrefix(CHORES, JOB_DEPTH)}#${id}#`,
    value: { depth: JOB_DEPTH, free: true, job },
    version: 1,
  };
}

export function parseWorkKey({ sk }: Key): { host: string; id: string } {
  const [, , host = '', id = ''] = sk.split('#');
  return { host, id };
}

export const sameKey = (a: Key, b: Key): boolean => a.sk === b.sk && a.pk === b.pk;
