import { LIMITS } from '../../model/limits.js';
import { digest, keyOf } from '../../model/request.js';
import { domainOf, hostOf } from '../../model/url.js';
import { redirectLead } from '../../policy/redirects.js';
import { urlKey } from '../../storage/keys.js';
import type { UrlRow } from '../../storage/rows.js';
import type { Result } from '../../storage/segment.js';
import { getOne } from '../../storage/table.js';
import type { Context } from '../context.js';

type Hop = Pick<UrlRow, 'redirect' | 'round'>;

/**
 * Settles the redirects of a segment that lead back to themselves, through its own lines and the stored ones.
 * If the cookies have changed since the target was requested it is requested again, and otherwise it is a loop.
 */
export async function closeLoops(
  { rules, table, crawl }: Context,
  results: Result[],
  cookieVersion: (host: string) => number,
): Promise<void> {
  const hops = new Map<string, Hop | undefined>();
  async function hopAt(key: string): Promise<Hop | undefined> {
    if (!hops.has(key)) hops.set(key, (await getOne<UrlRow>(table, urlKey(crawl.id, digest(key))))?.value);
    return hops.get(key);
  }
  async function leadsBack(start: string, goal: string): Promise<boolean> {
    let key: string | undefined = start;
    for (let step = 0; key !== undefined && key !== goal && step < LIMITS.redirects; step++) {
      key = (await hopAt(key))?.redirect?.to;
    }
    return key === goal;
  }

  for (const result of results) {
    const { lead } = result;
    const target = result.state === 'redirected' ? redirectLead(rules, result, lead) : undefined;
    const redirect = target && { to: keyOf(target), cookies: result.cookies ?? 0 };
    hops.set(keyOf(lead), { redirect, round: lead.round });
    if (!target) continue;
    if ((target.hops ?? 0) > LIMITS.redirects) {
      fail(result, `More than ${LIMITS.redirects} redirects in a row`);
    } else if (await leadsBack(keyOf(target), keyOf(lead))) {
      const before = await hopAt(keyOf(target));
      const sharesCookies = domainOf(hostOf(target.url)) === domainOf(hostOf(lead.url));
      const hasNewCookie = sharesCookies && cookieVersion(hostOf(lead.url)) > (before?.redirect?.cookies ?? 0);
      if (hasNewCookie) result.again = (before?.round ?? 0) + 1;
      else fail(result, `The redirect to ${target.url} leads back here`);
    }
  }
}

function fail(result: Result, message: string): void {
  Object.assign(result, { state: 'failed', reason: 'redirect-loop', message });
}
