import { setTimeout as sleep } from 'node:timers/promises';
import { FetchError } from '../model/failure.js';
import { joinedHeader, toReply } from '../model/headers.js';
import { LIMITS } from '../model/limits.js';
import type { HeaderMap, Reply } from '../model/reply.js';
import type { CrawlRequest } from '../model/request.js';
import { toHeaders } from '../model/request.js';
import type { SeedOrigin } from '../model/seeds.js';
import { hostOf, normalizeUrl, originOf, pathAndQueryOf } from '../model/url.js';
import type { CrawlRow } from '../storage/rows.js';
import type { Access } from './access.js';
import { type BodyLimit, decompress } from './body.js';
import { ByteBudget } from './budget.js';
import { Certificates } from './certificates.js';
import { Connections } from './connections.js';
import { Cookies } from './cookies.js';
import { Deadline } from './deadline.js';
import { type Exchange, exchange } from './exchange.js';
import { isShortage, toFetchError } from './fetch-error.js';
import { Guard, type Resolver } from './guard.js';
import { DEFAULT_HEADERS, mergeCookies, withoutHopHeaders } from './request-headers.js';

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

/** When the process runs out of sockets, a request waits this long for some to close, and so many times. */
const SHORTAGE_WAIT_MS = 250;
const SHORTAGE_WAITS = 8;

/** Every request of a crawl goes through here, and so past the guard. */
export class Client {
  readonly #connections: Connections;
  readonly #userHeaders: Record<string, string>;

  constructor(
    private readonly crawl: Pick<CrawlRow, 'settings' | 'trustSeeds'>,
    private readonly surroundings: Surroundings = {},
  ) {
    const { settings } = crawl;
    this.#connections = new Connections(settings, {
      guard: new Guard(settings.allowRanges, surroundings.resolver),
      certificates: new Certificates(settings.ca, (url) => this.#downloadCertificate(url)),
      timeoutMs: settings.timeoutMs,
      sockets: new Set(),
    });
    this.#userHeaders = toHeaders(settings.headers ?? {});
  }

  /** Follows no redirect. Rejects with a `FetchError`, unless the fault lies with this machine and not with the site. */
  async send(request: CrawlRequest, access: Access, sending: Sending = {}): Promise<Reply> {
    for (let waits = 0; ; waits++) {
      try {
        return await this.#sendOnce(request, access, sending);
      } catch (error) {
        if (!isShortage(error) || waits === SHORTAGE_WAITS) throw toFetchError(error);
        this.#connections.closeIdle();
        await sleep(SHORTAGE_WAIT_MS);
      }
    }
  }

  /** Whether the user gave something for this URL that signs in. Cookies that the site set do not count. */
  hasCredentials(url: string, { seeds }: Pick<Access, 'seeds'>): boolean {
    return Object.keys(this.#givenHeaders(url, seeds)).some((name) => /cookie|auth|token|key|session/.test(name));
  }

  async close(): Promise<void> {
    this.#connections.close();
  }

  async #sendOnce(request: CrawlRequest, access: Access, sending: Sending): Promise<Reply> {
    const { settings } = this.crawl;
    const limit = sending.limit ?? { bytes: settings.maxBodyBytes };
    const deadline = new Deadline(settings.timeoutMs, access.signal);
    try {
      const { status, headers, body } = await this.#exchange(request, access, sending, limit, deadline);
      const coding = joinedHeader(headers, 'content-encoding');
      const decoding = body && coding ? decompress(body, coding, limit, access.share, deadline) : undefined;
      // A redirect or an error often keeps the page's Content-Encoding over a plain body. Its status still holds.
      const decoded = decoding ? await (status < 300 ? decoding : decoding.catch(() => undefined)) : body;
      const reply = toReply(request.url, status, headers, decoded);
      if (decoded && decoded !== body) reply.compressed = body;
      return reply;
    } finally {
      deadline.clear();
    }
  }

  #exchange(
    request: CrawlRequest,
    access: Access,
    { wantsBody, proxy = this.crawl.settings.proxy }: Sending,
    limit: BodyLimit,
    deadline: Deadline,
  ): Promise<Exchange> {
    const { url, method = 'GET', body } = request;
    const origin = originOf(url);
    const isSeed = this.crawl.trustSeeds && access.seeds.some((seed) => seed.origin === origin);
    const connection = this.#connections.to(origin, isSeed || this.crawl.settings.allowPrivate === true, proxy);
    function onHead(status: number, headers: HeaderMap): boolean {
      access.cookies.store(url, headers['set-cookie']);
      return wantsBody?.(status, headers) ?? true;
    }
    return exchange(
      connection,
      { method, path: pathAndQueryOf(url), headers: this.#headersFor(request, access), body },
      { limit, share: access.share, deadline, onHead },
    );
  }

  /** The crawl's headers, a seed's password and a stack's secrets, as far as they are meant for a URL. */
  #givenHeaders(url: string, seeds: SeedOrigin[]): Record<string, string> {
    const given: Record<string, string> = {};
    for (const { origin, authorization, withoutHeaders } of seeds) {
      // What was given for https never goes over http.
      if (hostOf(`${origin}/`) !== hostOf(url) || (origin.startsWith('https:') && !url.startsWith('https:'))) continue;
      Object.assign(given, authorization && { authorization }, !withoutHeaders && this.#userHeaders);
    }
    return Object.assign(given, this.surroundings.originHeaders?.get(originOf(url)));
  }

  #headersFor({ url, headers: own, body }: CrawlRequest, { seeds, cookies }: Access): Record<string, string> {
    const given = this.#givenHeaders(url, seeds);
    // The site may renew a cookie that was given for the whole crawl, but not one that was given for this request.
    const cookie = mergeCookies(given.cookie, cookies.header(url), own?.cookie);
    return {
      host: hostOf(url),
      'user-agent': this.crawl.settings.userAgent,
      ...DEFAULT_HEADERS,
      ...withoutHopHeaders({ ...given, ...own }),
      ...(cookie && { cookie }),
      ...(body !== undefined && { 'content-length': String(Buffer.byteLength(body)) }),
    };
  }

  /** A site names this URL, so it meets the guard as a link does, and gets no credentials. */
  async #downloadCertificate(named: string): Promise<Buffer> {
    const url = normalizeUrl(named) ?? named;
    const { signal } = new AbortController();
    const access = { signal, seeds: [], cookies: new Cookies(''), share: new ByteBudget(Infinity).open() };
    const { status, body } = await this.send({ url }, access, { limit: { bytes: LIMITS.certificateBytes } });
    if (status !== 200 || !body) throw new FetchError('tls', `${url} answers HTTP ${status}`, status >= 500);
    return body;
  }
}
