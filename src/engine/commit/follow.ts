import { type Counts, count } from '../../model/counts.js';
import type { Provenance, QueuedUrl } from '../../model/queued-url.js';
import { depthRefusal, judgeRedirect, linkJudge } from '../../policy/link-policy.js';
import { nestedSitemapLead, sitemapRootLead } from '../../policy/sitemaps.js';
import type { Result } from '../../storage/segment.js';
import type { Context } from '../context.js';
import type { Discovery } from './discover.js';

/** Adds the leads that a page gives when it is reached by `from`. Returns how many links it left out, by reason. */
export function follow(context: Context, discovery: Discovery, page: Result, from: QueuedUrl): Counts | undefined {
  const leftOut: Counts = {};
  if (page.state === 'fetched') followLinks(context, discovery, page, from, leftOut);
  if (page.state === 'redirected') followRedirect(context, discovery, page, from, leftOut);
  return Object.keys(leftOut).length > 0 ? leftOut : undefined;
}

function followLinks(
  { rules, crawl }: Context,
  discovery: Discovery,
  page: Result,
  from: QueuedUrl,
  leftOut: Counts,
): void {
  const depth = from.depth + 1;
  const trail: Provenance = { depth, parent: from.url, parentKey: from.key, seed: from.seed, scopeUrl: from.scopeUrl };
  const policy = { rules, settings: crawl.settings };
  const tooDeep = depthRefusal(policy, from);
  const judge = linkJudge(policy, page, from);

  // These come first, so that they beat the same page's automatic links.
  for (const request of page.enqueued ?? []) {
    if (tooDeep) count(leftOut, tooDeep.reason);
    else discovery.add({ ...request, ...trail, chosen: true });
  }
  for (const url of page.links ?? []) {
    if (discovery.has(url, depth)) continue;
    const reason = judge(url)?.reason;
    if (!reason) {
      discovery.add({ url, ...trail });
      continue;
    }
    count(leftOut, reason);
    if (reason === 'out-of-scope' && crawl.settings.checkExternal && !rules.veto(url)) {
      discovery.add({ url, ...trail, role: 'external' });
    }
  }
  for (const url of page.sitemaps ?? []) {
    const lead = nestedSitemapLead(rules, url, from);
    if (lead) discovery.add(lead);
    else count(leftOut, 'too-nested');
  }
  if (page.surplus) count(leftOut, 'too-many-links', page.surplus);
}

function followRedirect(context: Context, discovery: Discovery, page: Result, from: QueuedUrl, leftOut: Counts): void {
  const { rules, crawl } = context;
  const { lead, refusal } = judgeRedirect({ rules, settings: crawl.settings }, page, from);
  if (!lead) return;
  const isSeed = lead.depth === 0 && !lead.role;
  const reason = refusal?.reason;
  if (!reason) {
    discovery.add(lead);
    if (isSeed && crawl.settings.sitemaps) discovery.add(sitemapRootLead(rules, lead));
    return;
  }
  count(leftOut, reason);
  if (reason === 'out-of-scope' && crawl.settings.checkExternal && !rules.veto(lead.url)) {
    discovery.add({ ...lead, role: 'external' });
  }
}
