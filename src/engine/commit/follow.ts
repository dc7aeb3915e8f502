import type { Counts } from '../../model/counts.js';
import { count } from '../../model/counts.js';
import type { Provenance, QueuedUrl } from '../../model/queued-url.js';
import { hostOf } from '../../model/url.js';
import { depthRefusal, judgeRedirect, linkJudge } from '../../policy/link-policy.js';
import { nestedSitemap, sitemapRoot } from '../../policy/sitemaps.js';
import { ancestryBelow, folderDepthOf } from '../../policy/traps.js';
import type { Result } from '../../storage/lines.js';
import type { RecordLocation } from '../../storage/rows.js';
import type { Context } from '../context.js';
import { levelQueue, PAGES } from '../frontier/queues.js';
import type { Discovery } from './discovery.js';
import type { Revisions } from './revisions.js';

/** A page with more links, such as a sitemap, has the rest followed by jobs. That bounds a commit's memory. */
const LINKS_AT_ONCE = 10_000;

/** One segment's work on the table. */
export interface Commit {
  context: Context;
  revisions: Revisions;
  discovery: Discovery;
}

/** A stored page, and the way by which the crawl has come to it. */
export interface Following {
  page: Result;
  record: RecordLocation;
  from: QueuedUrl;
  defers?: true;
  spreads?: true;
}

/** The links that a page has left out, by reason. */
export interface LeftOut {
  counts: Counts;
  /** These are in scope, so they count only if no other page has led to them. */
  unlessKnown: { url: string; reason: string }[];
}

/** Adds the URLs that a page leads to. */
export function follow(commit: Commit, following: Following): LeftOut {
  const leftOut: LeftOut = { counts: {}, unlessKnown: [] };
  const { page } = following;
  if (page.location !== undefined && (page.state === 'redirected' || page.kept)) {
    followRedirect(commit, following, leftOut.counts);
  } else if (page.state === 'fetched' || page.kept || page.reason === 'asset') {
    // These come first, so that they beat the same page's automatic links.
    followChosen(commit, following, leftOut.counts);
    followLinks(commit, following, 0, leftOut);
    followAssets(commit, following);
  }
  return leftOut;
}

function childOf({ url, key, depth, seed, scopeUrl }: QueuedUrl): Provenance {
  return { depth: depth + 1, parent: url, parentKey: key, seed, scopeUrl };
}

function followChosen({ context, discovery }: Commit, { page, from, spreads }: Following, leftOut: Counts): void {
  const { rules, crawl } = context;
  const tooDeep = depthRefusal({ rules, settings: crawl.settings }, from);
  for (const request of page.enqueued ?? []) {
    const chosen: QueuedUrl = { ...request, ...childOf(from), scopes: from.scopes, chosen: true };
    if (tooDeep) count(leftOut, tooDeep.reason);
    else discovery.add(chosen, discovery.wayFrom(from, 'chosen'), spreads && hostOf(request.url) === hostOf(from.url));
  }
  for (const url of page.sitemaps ?? []) {
    const sitemap = nestedSitemap(rules, url, from);
    if (sitemap) discovery.add(sitemap, 'sitemap');
    else count(leftOut, 'too-nested');
  }
  if (page.surplus) count(leftOut, 'too-many-links', page.surplus);
}

/** Follows a slice of the links, and leaves a job for the rest. With `leftOut`, the rest are judged all the same. */
export function followLinks(commit: Commit, following: Following, start: number, leftOut?: LeftOut): void {
  const { context, discovery, revisions } = commit;
  const { rules, crawl } = context;
  const { page, from, record, spreads } = following;
  const { links = [] } = page;
  const child = childOf(from);
  const way = discovery.wayFrom(from, 'link');
  const judge = linkJudge({ rules, settings: crawl.settings }, page, from);
  const ancestry = ancestryBelow(page, from);
  const folders = folderDepthOf(from.url);
  const hasOwnRefusals = page.unfollowed ?? page.dropped ?? page.signOut;
  const end = start + (following.defers ? 0 : LINKS_AT_ONCE);
  let hasRest = !leftOut && links.length > end;

  for (let i = start; i < (leftOut ? links.length : Math.min(end, links.length)); i++) {
    const url = links[i] ?? '';
    if (!hasOwnRefusals && discovery.has(url, child.depth, way)) continue;
    const reason = judge(url)?.reason;
    if (reason === 'too-deep' || reason === 'trap') {
      leftOut?.unlessKnown.push({ url, reason });
    } else if (reason) {
      if (leftOut && url !== from.seed) count(leftOut.counts, reason);
      if (leftOut && reason === 'out-of-scope') checkOutside(commit, { url, ...child });
    } else if (i < end) {
      const below = folderDepthOf(url) > folders ? ancestry : undefined;
      const link = { url, ...child, scopes: rules.scopes.ofLink(from, url), ancestry: below };
      discovery.add(link, way, spreads && hostOf(url) === hostOf(from.url));
    } else {
      hasRest = true;
    }
  }
  if (!hasRest) return;
  revisions.addJob(levelQueue(PAGES, context.lane, child.depth), { kind: 'links', record, from, start: end, spreads });
}

/** What a page loads is checked whatever its depth, and whatever the page says of its links. */
function followAssets(commit: Commit, { page, from }: Following): void {
  const { rules } = commit.context;
  for (const url of page.assets ?? []) {
    const asset: QueuedUrl = { url, ...childOf(from), role: 'asset' };
    if (hostOf(url) !== hostOf(from.url) && !rules.scopeOf(from).contains(url)) checkOutside(commit, asset);
    else if (!rules.veto(url)) commit.discovery.add(asset, 'asset');
  }
}

function followRedirect(commit: Commit, { page, from, spreads }: Following, leftOut: Counts): void {
  const { context, discovery } = commit;
  const { rules, crawl } = context;
  const { target, refusal } = judgeRedirect({ rules, settings: crawl.settings }, page, from);
  if (!target) return;
  if (refusal) {
    count(leftOut, refusal.reason);
    if (refusal.reason === 'out-of-scope') checkOutside(commit, target);
    return;
  }
  discovery.add(target, discovery.wayFrom(target, 'redirect'), spreads && hostOf(target.url) === hostOf(from.url));
  if (target.depth === 0 && !target.role && crawl.settings.sitemaps)
    discovery.add(sitemapRoot(rules, target), 'sitemap');
}

function checkOutside({ context: { crawl, rules }, discovery }: Commit, request: QueuedUrl): void {
  if (crawl.settings.checkExternal && !rules.veto(request.url))
    discovery.add({ ...request, role: 'external' }, 'external');
}
