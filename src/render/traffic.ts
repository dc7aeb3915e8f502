import type { Reply } from '../model/reply.js';
import type { CrawlRequest } from '../model/request.js';
import { originOf, pathOf, routeOf } from '../model/url.js';
import { RENDER_LIMITS } from './limits.js';
import { isSameSite, LostRequests } from './lost-requests.js';
import { fromBrowser, type Paused, toBrowser } from './protocol.js';
import type { ContentWatcher } from './recheck.js';
import type { ResourceRequest } from './resources.js';
import type { Tab } from './tab.js';

/** What can change a page's HTML. Frames cannot; the crawl follows them as links. A worker's script is `Other`. */
const FETCHED_TYPES = ['Script', 'Stylesheet', 'XHR', 'Fetch', 'Preflight', 'Other'];
const ASSET_TYPES = ['Script', 'Stylesheet'];
const CONTENT_TYPES = ['Script', 'XHR', 'Fetch'];

const { requestsPerPage, bytesPerPage, pollingAfterMs } = RENDER_LIMITS;

/** Where a page's requests get their answers. */
export interface PageSource {
  url: string;
  /** The page itself, which is fetched already. */
  document: Reply;
  /** Rejects with a `FetchError`. */
  fetch(request: ResourceRequest): Promise<Reply>;
  /** Sees each script and each piece of data that comes from the page's own site, before the page does. */
  onContent?: ContentWatcher;
}

/** Answers or refuses each request of one page, and keeps count of them. */
export class Traffic {
  /** What becomes of the page's tries to go elsewhere: they are noted as a redirect, dropped, or let through. */
  navigation: 'redirect' | 'ignore' | 'follow' = 'redirect';
  /** Whether it has made a request since `startOver`. */
  hasAsked = false;
  /** It has made more requests, or loaded more bytes, than one page may. */
  isOverLimit = false;
  readonly losses: LostRequests;
  #destination?: string;
  /** Requests that wait for their host's pace. */
  readonly #waiting = new Set<string>();
  /** Those that the page may be waiting for, with the URL of each that is for a script or for data. */
  readonly #awaited = new Map<string, string | undefined>();
  readonly #paths = new Set<string>();
  #startedAt = performance.now();
  #wasActive = false;
  #isServed = false;
  #requests = 0;
  #bytes = 0;

  constructor(
    private readonly tab: Tab,
    private readonly source: PageSource,
  ) {
    this.losses = new LostRequests(source.url);
  }

  get isPaced(): boolean {
    return this.#waiting.size > 0;
  }

  /** For a click or a scroll. Earlier requests are no longer waited for, and a repeated one is no longer polling. */
  startOver(): void {
    this.#awaited.clear();
    this.#waiting.clear();
    this.#startedAt = performance.now();
    this.#wasActive = this.hasAsked = false;
    this.losses.startOver();
  }

  /** The page's time is up, so what it is still waiting for is lost. */
  giveUp(): void {
    for (const url of this.#awaited.values()) if (url) this.losses.timedOut(url);
  }

  /** Whether a request has been under way since the last call. */
  takeActivity(): boolean {
    const wasActive = this.#wasActive;
    this.#wasActive = this.#awaited.size > 0;
    return wasActive;
  }

  /** Where the page has tried to go since the last call. */
  takeDestination(): string | undefined {
    const destination = this.#destination;
    this.#destination = undefined;
    return destination;
  }

  async handle(paused: Paused): Promise<void> {
    const { requestId } = paused;
    try {
      const reply = await this.#answer(paused);
      if (!reply) throw new Error('Refused');
      await this.tab.session.send('Fetch.fulfillRequest', { requestId, ...toBrowser(reply) });
    } catch {
      await this.tab.refuse(paused);
    } finally {
      this.#awaited.delete(requestId);
      this.#waiting.delete(requestId);
    }
  }

  async #answer(paused: Paused): Promise<Reply | undefined> {
    const { requestId, resourceType, frameId } = paused;
    const asked = fromBrowser(paused);
    const isContent = CONTENT_TYPES.includes(resourceType);
    if (!asked) {
      if (isContent) this.losses.unsent(paused.request.url);
      return undefined;
    }
    const { request } = asked;
    if (resourceType === 'Document' && frameId === this.tab.frameId) {
      if (this.navigation !== 'follow') return this.#navigate(request, paused.request.urlFragment);
    } else if (!FETCHED_TYPES.includes(resourceType) || isNeedless(request)) return undefined;
    if (++this.#requests > requestsPerPage || this.#bytes > bytesPerPage) {
      this.isOverLimit = true;
      return undefined;
    }

    if (!this.#isPolling(request)) {
      this.#wasActive = this.hasAsked = true;
      this.#awaited.set(requestId, isContent ? request.url : undefined);
      this.#waiting.add(requestId);
    }
    const onStart = (): void => void this.#waiting.delete(requestId);
    const answer = this.source.fetch({ ...asked, isAsset: ASSET_TYPES.includes(resourceType), onStart });
    const reply = await (isContent ? this.#watch(request.url, answer) : answer);
    this.#bytes += reply.body?.length ?? 0;
    return reply;
  }

  async #watch(url: string, answer: Promise<Reply>): Promise<Reply> {
    try {
      const reply = await answer;
      this.losses.answered(url, reply);
      if (isSameSite(url, this.source.url)) await this.source.onContent?.(url, reply);
      return reply;
    } catch (error) {
      this.losses.failed(url, error);
      throw error;
    }
  }

  #navigate({ url, method }: CrawlRequest, fragment = ''): Reply | undefined {
    if (!this.#isServed) {
      this.#isServed = true;
      return this.source.document;
    }
    if (method === 'GET' && this.navigation === 'redirect') this.#destination ??= url + routeOf(fragment);
    return undefined;
  }

  #isPolling({ url }: CrawlRequest): boolean {
    const isRepeat = this.#paths.size === this.#paths.add(originOf(url) + pathOf(url)).size;
    return isRepeat && performance.now() - this.#startedAt > pollingAfterMs;
  }
}

/** Prefetches, icons and event streams, which Chromium does not always give a type of their own. */
function isNeedless({ headers = {} }: CrawlRequest): boolean {
  return 'sec-purpose' in headers || 'purpose' in headers || /^(image\/|text\/event-stream)/.test(headers.accept ?? '');
}
