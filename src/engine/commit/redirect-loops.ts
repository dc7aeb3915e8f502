import { LIMITS } from '../../model/limits.js';
import { digest, keyOf } from '../../model/request.js';
import { domainOf, hostOf } from '../../model/url.js';
import { redirectTarget } from '../../policy/redirects.js';
import { urlKey } from '../../storage/keys.js';
import type { Result } from '../../storage/lines.js';
import type { UrlRow } from '../../storage/rows.js';
import { getOne } from '../../storage/table.js';
import type { Context } from '../context.js';

export type ChainLink = Pick<UrlRow, 'redirect' | 'round' | 'triedAt'>;

/** Walks chains of redirects through the URL rows, reading each row once. */
export class RedirectChains {
  /** By request key. */
  readonly hops = new Map<string, ChainLink | undefined>();

  constructor(private readonly context: Pick<Context, 'table' | 'crawl'>) {}

  /** The hops from a key on, as far as they are known. */
  async *from(start: string): AsyncGenerator<[key: string, hop: ChainLink | undefined]> {
    const { table, crawl } = this.context;
    let key: string | undefined = start;
    for (let step = 0; key !== undefined && step <= LIMITS.redirects; step++) {
      if (!this.hops.has(key)) this.hops.set(key, (await getOne<UrlRow>(table, urlKey(crawl.id, digest(key))))?.value);
      const hop: ChainLink | undefined = this.hops.get(key);
      yield [key, hop];
      key = hop?.redirect?.to;
    }
  }

  async leads(start: string, goal: string): Promise<boolean> {
    for await (const [key] of this.from(start)) if (key === goal) return true;
    return false;
  }
}

/**
 * Settles the redirects of a segment that lead back to themselves, through its own lines and the stored ones. If the
 * cookies have changed since the target was requested it is requested again. Otherwise it is a loop, and is returned.
 */
export async function closeLoops(
  context: Context,
  results: Result[],
  cookiesChangedAt: (host: string) => number,
): Promise<Result[]> {
  const chains = new RedirectChains(context);
  const loops: Result[] = [];
  function fail(result: Result, message: string): void {
    loops.push(Object.assign(result, { state: 'failed', reason: 'redirect-loop', message }));
  }
  for (const result of results) {
    const { request } = result;
    const target = result.state === 'redirected' ? redirectTarget(context.rules, result, request) : undefined;
    const redirect = target && { to: keyOf(target) };
    chains.hops.set(keyOf(request), { redirect, round: request.round, triedAt: result.startedAt });
    if (!target) continue;
    if ((target.hops ?? 0) > LIMITS.redirects) {
      fail(result, `More than ${LIMITS.redirects} redirects in a row`);
    } else if (await chains.leads(keyOf(target), keyOf(request))) {
      const before = chains.hops.get(keyOf(target));
      const sharesCookies = domainOf(hostOf(target.url)) === domainOf(hostOf(request.url));
      const hasNewCookie = sharesCookies && cookiesChangedAt(hostOf(request.url)) >= (before?.triedAt ?? 0);
      if (hasNewCookie) result.again = (before?.round ?? 0) + 1;
      else fail(result, `The redirect to ${target.url} leads back here`);
    }
  }
  return loops;
}
