import { joinedHeader, toReply } from '../model/headers.js';
import type { HeaderMap, Reply } from '../model/reply.js';
import type { CrawlRequest } from '../model/request.js';
import { toHeaders } from '../model/request.js';
import { hostOf, originOf, pathAndQueryOf } from '../model/url.js';
import type { CrawlRow } from '../storage/rows.js';
import type { Access } from './access.js';
import { ACCEPT_ENCODING, type BodyLimit, decompress } from './body.js';
import { Connections, type Route } from './connections.js';
import { Deadline } from './deadline.js';
import { type Exchange, exchange } from './exchange.js';
import { codeOf, toFetchError } from './fetch-error.js';
import { Guard, type Resolver } from './guard.js';

export interface Sending {
  limit?: BodyLimit;
  /** Sees the head of the response. */
  wantsBody?(status: number, headers: HeaderMap): boolean;
  proxy?: string;
}

/** What the place where a crawl runs adds to its settings. */
export interface Surroundings {
  resolver?: Resolver;
  /** A stack's secret headers, by origin. */
  originHeaders?: Map<string, Record<string, string>>;
}

const ACCEPT = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';

/** A server may close an idle socket just as it is used again, or while a Lambda is frozen. */
const STALE_AFTER_MS = 1000;
const CLOSED_SOCKET = ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'];

/** Every request of a crawl goes through here, and so past the guard. */
export class Client {
  readonly #connections: Connections;
  readonly #userHeaders: Record<string, string>;

  constructor(
    private readonly crawl: Pick<CrawlRow, 'settings' | 'trustSeeds'>,
    private readonly surroundings: Surroundings = {},
  ) {
    const { settings } = crawl;
    this.#connections = new Connections(settings, new Guard(settings.allowRanges, surroundings.resolver));
    this.#userHeaders = toHeaders(settings.headers ?? {});
  }

  /** Follows no redirect. Rejects with a `FetchError`. */
  async send(request: CrawlRequest, access: Access, sending: Sending = {}): Promise<Reply> {
    const { settings } = this.crawl;
    const limit = sending.limit ?? { bytes: settings.maxBodyBytes };
    const deadline = new Deadline(settings.timeoutMs, access.signal);
    try {
      const { status, headers, body } = await this.#exchange(request, access, { ...sending, limit }, deadline);
      const coding = joinedHeader(headers, 'content-encoding');
      const decoding = body && coding ? decompress(body, coding, limit, access.share, deadline) : undefined;
      // A redirect or an error often keeps the page's Content-Encoding over a plain body. Its status still holds.
      const decoded = decoding ? await (status < 300 ? decoding : decoding.catch(() => undefined)) : body;
      return toReply(request.url, status, headers, decoded);
    } catch (error) {
      throw toFetchError(error);
    } finally {
      deadline.clear();
    }
  }

  close(): Promise<void> {
    return this.#connections.close();
  }

  async #exchange(
    request: CrawlRequest,
    access: Access,
    { limit, wantsBody, proxy = this.crawl.settings.proxy }: Sending & { limit: BodyLimit },
    deadline: Deadline,
  ): Promise<Exchange> {
    const { url, method = 'GET', body } = request;
    const origin = originOf(url);
    const isSeed = this.crawl.trustSeeds && access.seeds.some((seed) => seed.origin === origin);
    const route: Route = { origin, proxy, isTrusted: isSeed || this.crawl.settings.allowPrivate === true };
    if (proxy) await deadline.race(this.#connections.checkBeforeProxy(route));

    const connection = this.#connections.to(route);
    let mayBeStale = Date.now() - (connection.usedAt ?? Infinity) > STALE_AFTER_MS;
    const options = { origin, path: pathAndQueryOf(url), method, body, headers: this.#headersFor(request, access) };
    function onHead(status: number, headers: HeaderMap): boolean {
      mayBeStale = false;
      connection.usedAt = Date.now();
      access.cookies.store(url, headers['set-cookie']);
      return wantsBody?.(status, headers) ?? true;
    }
    const reception = { limit, share: access.share, deadline, onHead };
    try {
      return await exchange(connection.dispatcher, options, reception);
    } catch (error) {
      if (!mayBeStale || !CLOSED_SOCKET.includes(codeOf(error))) throw error;
      connection.usedAt = undefined;
      return exchange(this.#connections.to(route).dispatcher, options, reception);
    }
  }

  #headersFor({ url, headers: own }: CrawlRequest, { seeds, cookies }: Access): Record<string, string> {
    const headers: Record<string, string> = {
      'user-agent': this.crawl.settings.userAgent,
      accept: ACCEPT,
      'accept-encoding': ACCEPT_ENCODING,
    };
    for (const { origin, authorization } of seeds) {
      // What was given for https never goes over http.
      if (hostOf(`${origin}/`) !== hostOf(url) || (origin.startsWith('https:') && !url.startsWith('https:'))) continue;
      Object.assign(headers, authorization && { authorization }, this.#userHeaders);
    }
    Object.assign(headers, this.surroundings.originHeaders?.get(originOf(url)), own);
    const stored = cookies.header(url);
    if (stored) headers.cookie = headers.cookie ? `${headers.cookie}; ${stored}` : stored;
    return headers;
  }
}
