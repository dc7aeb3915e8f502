import { LRUCache } from 'lru-cache';
import type { PoliteAccess } from '../http/access.js';
import { ByteBudget } from '../http/budget.js';
import { Cookies } from '../http/cookies.js';
import type { Requester } from '../http/requester.js';
import { FetchError } from '../model/failure.js';
import { joinedHeader } from '../model/headers.js';
import { LIMITS } from '../model/limits.js';
import type { Reply } from '../model/reply.js';
import type { CrawlRequest } from '../model/request.js';
import { domainOf, hostOf } from '../model/url.js';
import { RENDER_LIMITS } from './limits.js';

export interface ResourceRequest {
  request: CrawlRequest;
  /** The `Cookie` header that the browser would send. */
  cookie?: string;
  /** A script or a style sheet, which the next page is likely to want too. */
  isAsset?: boolean;
  /** Is called when the wait for the host is over. */
  onStart?(): void;
}

/** Fetches what pages ask for, as the crawl fetches anything: past robots.txt, the guard and the size limit. */
export class Resources {
  /** Apart from the engine's, which pages that wait for the browser may have spent. */
  readonly #budget = new ByteBudget(LIMITS.bodyBudgetBytes);
  readonly #assets = new LRUCache<string, Reply>({
    maxSize: RENDER_LIMITS.cacheBytes,
    sizeCalculation: ({ body }, key) => key.length + (body?.length ?? 0) + 1000,
    ttl: RENDER_LIMITS.cacheMs,
  });

  constructor(private readonly requester: Requester) {}

  /** `access` is the page's, and `signal` ends when the page does. Rejects with a `FetchError`. */
  async fetch(
    { request, cookie, isAsset, onStart }: ResourceRequest,
    access: PoliteAccess,
    signal: AbortSignal,
  ): Promise<Reply> {
    const key = `${access.cookies.domain} ${request.url} ${request.headers?.origin}`;
    const cached = isAsset && this.#assets.get(key);
    if (cached) return cached;
    const isThirdParty = domainOf(hostOf(request.url)) !== access.cookies.domain;
    const share = this.#budget.open();
    try {
      const send = (ofHost: PoliteAccess): Promise<Reply> => {
        onStart?.();
        // One site's page gets neither the cookies nor the headers that the crawl has for another site.
        const { seeds } = isThirdParty ? access : ofHost;
        const cookies = new PickedCookies(access.cookies, { url: request.url, header: cookie });
        return this.requester(request, { seeds, cookies, share, signal });
      };
      const reply = await access.politely(request.url, signal, send, { isThirdParty });
      if (!reply) throw new FetchError('robots', 'robots.txt does not allow it');
      if (isAsset && isReusable(reply)) this.#assets.set(key, reply);
      return reply;
    } finally {
      share.release();
    }
  }
}

function isReusable({ status, headers }: Reply): boolean {
  const isPersonal = 'set-cookie' in headers || /cookie|referer|\*/i.test(joinedHeader(headers, 'vary'));
  // HTML in place of a script may be a block page.
  const isHtml = /html/i.test(joinedHeader(headers, 'content-type'));
  return status === 200 && !isPersonal && !isHtml && !/no-store|no-cache/i.test(joinedHeader(headers, 'cache-control'));
}

/** For one request of a page. The browser picks its cookies: it knows those of scripts, and the rules for other sites. */
class PickedCookies extends Cookies {
  constructor(
    private readonly jar: Cookies,
    private readonly picked: { url: string; header?: string },
  ) {
    super(jar.domain);
  }

  override header(url: string): string | undefined {
    return url === this.picked.url ? this.picked.header : this.jar.header(url);
  }

  override store(url: string, setCookie: string | string[] | undefined): void {
    this.jar.store(url, setCookie);
  }
}
