import { LRUCache } from 'lru-cache';
import type { Access } from '../http/access.js';
import { ByteBudget } from '../http/budget.js';
import { FetchError } from '../model/failure.js';
import { joinedHeader } from '../model/headers.js';
import { LIMITS } from '../model/limits.js';
import type { Reply } from '../model/reply.js';
import type { CrawlRequest } from '../model/request.js';
import { PickedCookies } from './browser-cookies.js';
import { RENDER_LIMITS } from './limits.js';
import type { Manners } from './manners.js';

export interface Wish {
  request: CrawlRequest;
  /** The `Cookie` header that the browser would send. */
  cookie?: string;
  /** A script or a style sheet, which the next page is likely to want too. */
  isAsset: boolean;
  /** The page's. Its signal also ends when the page does. */
  access: Access;
  /** The turn's. Other pages may be waiting for a robots.txt that this one was the first to need. */
  turnSignal: AbortSignal;
  onStart(): void;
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

  constructor(private readonly manners: Manners) {}

  /** Rejects with a `FetchError`. */
  async fetch({ request, cookie, isAsset, access, turnSignal, onStart }: Wish): Promise<Reply> {
    const key = `${request.url} ${request.headers?.origin}`;
    const cached = isAsset && this.#assets.get(key);
    if (cached) return cached;
    const share = this.#budget.open();
    try {
      if (!(await this.manners.allows(request.url, { ...access, share, signal: turnSignal }))) {
        throw new FetchError('robots', 'robots.txt does not allow it');
      }
      const cookies = new PickedCookies(access.cookies, { url: request.url, header: cookie });
      const reply = await this.manners.request(request, { ...access, cookies, share }, undefined, onStart);
      if (isAsset && isReusable(reply)) this.#assets.set(key, reply);
      return reply;
    } finally {
      share.release();
    }
  }
}

function isReusable({ status, headers }: Reply): boolean {
  const isPersonal = 'set-cookie' in headers || /cookie|referer|\*/i.test(joinedHeader(headers, 'vary'));
  return status === 200 && !isPersonal && !/no-store|no-cache/i.test(joinedHeader(headers, 'cache-control'));
}
