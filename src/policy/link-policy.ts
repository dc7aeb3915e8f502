import type { Failure } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Onward } from '../model/reading.js';
import { isTooLong } from '../model/request.js';
import { redirectLead } from './redirects.js';
import type { Rules } from './rules.js';
import { TOO_LONG } from './traps.js';

// Why a page does not lead to a URL. The crawl decides by these, and `why` asks them again.

export interface LinkPolicy {
  rules: Rules;
  settings: Pick<Settings, 'maxDepth'>;
}

const UNFOLLOWED: Record<string, string> = {
  nofollow: 'The page asks crawlers not to follow its links',
  'no-auto-links': 'Automatic links are off, and no handler enqueued it',
};
const DROPPED: Failure = { reason: 'dropped', message: "The crawler's next hook dropped it" };

/** The only limit on what a handler enqueues. */
export function depthRefusal({ settings: { maxDepth = Infinity } }: LinkPolicy, from: QueuedUrl): Failure | undefined {
  if (from.depth < maxDepth) return undefined;
  return { reason: 'too-deep', message: `It would be at depth ${from.depth + 1}, and the limit is ${maxDepth}` };
}

/** Returns the judge of one page's automatic links. */
export function linkJudge(policy: LinkPolicy, page: Onward, from: QueuedUrl): (url: string) => Failure | undefined {
  const { unfollowed } = page;
  if (unfollowed) return () => ({ reason: unfollowed, message: UNFOLLOWED[unfollowed] ?? unfollowed });
  const scope = policy.rules.scopeOf(from);
  const dropped = page.dropped && new Set(page.dropped);
  const tooDeep = depthRefusal(policy, from);
  return (url) => policy.rules.refusal(url, scope) ?? (dropped?.has(url) ? DROPPED : tooDeep);
}

/** The lead to a redirect's target, if it is an http(s) URL, and what speaks against it. */
export function judgeRedirect(
  { rules }: LinkPolicy,
  page: Onward,
  from: QueuedUrl,
): { lead?: QueuedUrl; refusal?: Failure } {
  const lead = redirectLead(rules, page, from);
  return { lead, refusal: lead && (isTooLong(lead.url) ? TOO_LONG : rules.refusalOf(lead)) };
}
