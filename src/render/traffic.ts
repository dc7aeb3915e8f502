import type { CDPSession } from 'playwright-core';
import type { Reply } from '../model/reply.js';
import type { CrawlRequest } from '../model/request.js';
import { originOf, pathOf } from '../model/url.js';
import { RENDER_LIMITS } from './limits.js';
import { fromBrowser, type Paused, toBrowser } from './protocol.js';
import type { Resources, Wish } from './resources.js';

/** What can change a page's HTML. Frames cannot; the crawl follows them as links. A worker's script is `Other`. */
const FETCHED_TYPES = ['Script', 'Stylesheet', 'XHR', 'Fetch', 'Preflight', 'Other'];
const ASSET_TYPES = ['Script', 'Stylesheet'];

export interface Visit extends Pick<Wish, 'access' | 'turnSignal'> {
  url: string;
  /** The page itself, which is fetched already. */
  document: Reply;
  /** Of the cookies that it was requested with. */
  cookieVersion: number;
  resources: Resources;
}

/** Answers or refuses each request of one page, and keeps count of them. */
export class Traffic {
  /** Where the page has tried to go. It is never let go there. */
  #destination?: string;
  /** Requests that wait for their host's pace. */
  readonly #waiting = new Set<string>();
  /** Those that the page may be waiting for. */
  readonly #awaited = new Set<string>();
  readonly #paths = new Set<string>();
  readonly #openedAt = performance.now();
  #wasActive = false;
  #isServed = false;
  #requests = 0;
  #bytes = 0;

  constructor(
    private readonly session: CDPSession,
    private readonly frameId: string,
    private readonly visit: Visit,
  ) {}

  get isLeaving(): boolean {
    return this.#destination !== undefined;
  }

  get isPaced(): boolean {
    return this.#waiting.size > 0;
  }

  /** Playwright's own routing would let a redirect's next request pass unseen. */
  async intercept(): Promise<void> {
    this.session.on('Fetch.requestPaused', (paused) => void this.#handle(paused));
    await this.session.send('Fetch.enable');
  }

  /** Whether a request has been under way since the last call. */
  takeActivity(): boolean {
    const wasActive = this.#wasActive;
    this.#wasActive = this.#awaited.size > 0;
    return wasActive;
  }

  takeDestination(): string | undefined {
    const destination = this.#destination;
    this.#destination = undefined;
    return destination;
  }

  async #handle(paused: Paused): Promise<void> {
    const { requestId } = paused;
    try {
      const reply = await this.#answer(paused);
      if (!reply) throw new Error('Refused');
      await this.session.send('Fetch.fulfillRequest', { requestId, ...toBrowser(reply) });
    } catch {
      // Any other reason would replace a page that tried to leave with an error page.
      const errorReason = paused.resourceType === 'Document' ? 'Aborted' : 'Failed';
      await this.session.send('Fetch.failRequest', { requestId, errorReason }).catch(() => {});
    } finally {
      this.#awaited.delete(requestId);
      this.#waiting.delete(requestId);
    }
  }

  async #answer(paused: Paused): Promise<Reply | undefined> {
    const { requestId, resourceType, frameId } = paused;
    const wish = fromBrowser(paused);
    if (!wish) return undefined;
    if (resourceType === 'Document' && frameId === this.frameId) return this.#navigate(wish.request);
    if (!FETCHED_TYPES.includes(resourceType) || isNeedless(wish.request)) return undefined;
    if (++this.#requests > RENDER_LIMITS.requestsPerPage || this.#bytes > RENDER_LIMITS.bytesPerPage) return undefined;

    if (!this.#isPolling(wish.request)) {
      this.#wasActive = true;
      this.#awaited.add(requestId);
      this.#waiting.add(requestId);
    }
    const { resources, access, turnSignal } = this.visit;
    const onStart = (): void => void this.#waiting.delete(requestId);
    const isAsset = ASSET_TYPES.includes(resourceType);
    const reply = await resources.fetch({ ...wish, isAsset, access, turnSignal, onStart });
    this.#bytes += reply.body?.length ?? 0;
    return reply;
  }

  #navigate({ url, method }: CrawlRequest): Reply | undefined {
    if (this.#isServed && method === 'GET') this.#destination ??= url;
    if (this.#isServed) return undefined;
    this.#isServed = true;
    return this.visit.document;
  }

  #isPolling({ url }: CrawlRequest): boolean {
    const isRepeat = this.#paths.size === this.#paths.add(originOf(url) + pathOf(url)).size;
    return isRepeat && performance.now() - this.#openedAt > RENDER_LIMITS.pollingAfterMs;
  }
}

/** Prefetches, icons and event streams, which Chromium does not always give a type of their own. */
function isNeedless({ headers = {} }: CrawlRequest): boolean {
  return 'sec-purpose' in headers || 'purpose' in headers || /^(image\/|text\/event-stream)/.test(headers.accept ?? '');
}
