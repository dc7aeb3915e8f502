import type { Failure } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Onward } from '../model/reading.js';
import { isTooLong } from '../model/request.js';
import { redirectTarget } from './redirects.js';
import type { Rules } from './rules.js';
import { repeatTrap, TOO_LONG } from './traps.js';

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
const SIGN_OUT: Failure = { reason: 'logout', message: 'It would sign the crawl out' };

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
  const signOut = page.signOut && new Set(page.signOut);
  const last = repeatTrap(page, from) ?? depthRefusal(policy, from);
  return (url) =>
    policy.rules.refusal(url, scope) ?? (signOut?.has(url) ? SIGN_OUT : dropped?.has(url) ? DROPPED : last);
}

/** A redirect's target, if it is an http(s) URL, and what speaks against following it. */
export function judgeRedirect(
  { rules }: LinkPolicy,
  page: Onward,
  from: QueuedUrl,
): { target?: QueuedUrl; refusal?: Failure } {
  const target = redirectTarget(rules, page, from);
  if (!target) return {};
  if (page.signOut?.includes(target.url)) return { target, refusal: SIGN_OUT };
  return { target, refusal: isTooLong(target.url) ? TOO_LONG : rules.refusalOf(target) };
}
