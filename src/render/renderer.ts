import { setMaxListeners } from 'node:events';
import type { PoliteAccess } from '../http/access.js';
import type { Requester } from '../http/requester.js';
import type { Hooks } from '../model/definition.js';
import { InputError, messageOf } from '../model/errors.js';
import { FetchError } from '../model/failure.js';
import { headerOf } from '../model/headers.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { HeaderMap, Reply } from '../model/reply.js';
import { requestOf } from '../model/request.js';
import { routeOf } from '../model/url.js';
import { ResponseContent } from '../page/content.js';
import { renderFilter } from '../page/render-filter.js';
import { isShell } from '../page/shell.js';
import { findLauncher, type Launcher } from './launch.js';
import { Recheck } from './recheck.js';
import { type PageJob, type Rendering, renderPage } from './render-page.js';
import { Resources } from './resources.js';
import { TabPool } from './tab-pool.js';

/**
 * Runs fetched pages in Chromium. A page is fetched like any other first, so that statuses, redirects and other types
 * of content need no browser.
 */
export class Renderer {
  readonly #resources: Resources;
  readonly #tabs: TabPool;
  readonly #recheck = new Recheck();
  readonly #isAlwaysRendered: (url: string) => boolean;

  static async create(settings: Settings, requester: Requester, hooks: Hooks): Promise<Renderer> {
    return new Renderer(settings, requester, hooks, await findLauncher(settings.chromium));
  }

  private constructor(
    private readonly settings: Settings,
    requester: Requester,
    private readonly hooks: Hooks,
    launcher: Launcher,
  ) {
    this.#resources = new Resources(requester);
    this.#tabs = new TabPool(launcher, settings.userAgent, hooks.interact !== undefined);
    this.#isAlwaysRendered = renderFilter(settings);
  }

  /**
   * Gives the page as its scripts left it, or the reply itself if that needs no browser. A page whose script goes
   * elsewhere comes back as a redirect. `cookieVersion` is that of the cookies which it was requested with.
   */
  async render(
    request: QueuedUrl,
    reply: Reply,
    access: PoliteAccess,
    cookieVersion: number,
    mayRecheck = true,
  ): Promise<Reply> {
    const { url } = request;
    if (reply.location) return { ...reply, location: reply.location + routeAfter(url, reply.headers) };
    if (reply.status >= 300 || !reply.body?.length) return reply;
    const content = new ResponseContent(reply.headers, reply.body);
    if (!(await this.#needsBrowser(url, content))) return reply;

    const ended = new AbortController();
    const end = (): void => ended.abort();
    const { signal } = ended;
    setMaxListeners(0, signal);
    access.signal.addEventListener('abort', end);
    if (access.signal.aborted) end();

    const { cookies } = access;
    const fetch: PageJob['fetch'] = (resource) => this.#resources.fetch(resource, access, signal);
    const askAgain = (): Promise<Reply> => fetch({ request: requestOf(request), cookie: cookies.header(url) });
    let newAnswer: Reply | undefined;
    function onChange(answer: Reply): void {
      newAnswer ??= answer;
      end();
    }
    const onContent = mayRecheck && !request.method ? this.#recheck.watch(reply, askAgain, onChange) : undefined;
    const page = { url, request, document: documentOf(content), fetch, onContent };
    const job = { ...page, cookies, cookieVersion, signal, settings: this.settings, interact: this.hooks.interact };
    try {
      return toReply(reply, content, await this.#tabs.use(signal, (slot) => renderPage(slot, job)));
    } catch (error) {
      if (newAnswer) {
        const { isInterruption } = newAnswer;
        return { ...(await this.render(request, newAnswer, access, cookies.version, false)), isInterruption };
      }
      // A browser that does not start is no fault of the page's, and ends the run.
      if (error instanceof FetchError || error instanceof InputError) throw error;
      throw new FetchError('render', `Chromium failed on the page: ${messageOf(error).split('\n', 1)}`, true);
    } finally {
      end();
      access.signal.removeEventListener('abort', end);
    }
  }

  close(): Promise<void> {
    return this.#tabs.close();
  }

  async #needsBrowser(url: string, content: ResponseContent): Promise<boolean> {
    const { renderAuto, click } = this.settings;
    if (!content.isHtml) return false;
    if (this.#isAlwaysRendered(url)) return true;
    if (!renderAuto) return false;
    return routeOf(url) !== '' || isShell(content) || (click !== undefined && (await mayHold(content, url, click)));
  }
}

/** Where cheerio cannot tell, the browser has to. */
async function mayHold(content: ResponseContent, url: string, selector: string): Promise<boolean> {
  const { loadDom } = await import('../page/dom.js');
  try {
    return loadDom(content, url)(selector).length > 0;
  } catch {
    return true;
  }
}

/** As in a browser, a redirect keeps the fragment unless it names one of its own. */
function routeAfter(url: string, headers: HeaderMap): string {
  const location = headerOf(headers, 'location') ?? '';
  return routeOf(location.includes('#') ? location : url);
}

/**
 * The browser is told the charset that the crawl has found, since it would guess another for an undeclared page. The
 * page's cookies are in the jar already, which may have newer ones by now.
 */
function documentOf(content: ResponseContent): Reply {
  return { status: 200, headers: headersOf(content, content.encoding, ['set-cookie']), body: content.body };
}

function toReply({ status, headers }: Reply, content: ResponseContent, rendering: Rendering): Reply {
  // The validators are the shell's, and say nothing of what its scripts load.
  const own = 'body' in rendering ? headersOf(content, 'utf-8', ['etag', 'last-modified']) : headers;
  return { status, headers: own, ...rendering, isRendered: true };
}

function headersOf({ headers, mediaType }: ResponseContent, charset: string, without: string[]): HeaderMap {
  const essence = mediaType.essence === 'application/xhtml+xml' ? mediaType.essence : 'text/html';
  const kept = Object.entries(headers).filter(([name]) => !without.includes(name));
  return { ...Object.fromEntries(kept), 'content-type': `${essence}; charset=${charset}` };
}
