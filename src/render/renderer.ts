import { setMaxListeners } from 'node:events';
import type { Access } from '../http/access.js';
import type { RobotsFetcher } from '../http/fetch-robots.js';
import type { Requester } from '../http/requester.js';
import { InputError, messageOf } from '../model/errors.js';
import { FetchError } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import { type Pattern, toPattern } from '../model/patterns.js';
import type { HeaderMap } from '../model/reply.js';
import { ResponseContent } from '../page/content.js';
import { Browsers } from './browsers.js';
import { Gate } from './gate.js';
import { findLauncher, type Launcher } from './launch.js';
import { RENDER_LIMITS } from './limits.js';
import { Manners } from './manners.js';
import { Resources } from './resources.js';
import { type Rendering, Tab } from './tab.js';
import type { Visit } from './traffic.js';

/**
 * Stands between the engine and the requester. A page is fetched like any other, so that statuses, redirects and
 * other types of content need no browser. Only then is it handed to Chromium.
 */
export class Renderer {
  readonly #manners: Manners;
  readonly #resources: Resources;
  readonly #browsers: Browsers;
  readonly #tabs = new Gate(RENDER_LIMITS.openPages);
  /** None means every page. */
  readonly #patterns?: Pattern[];

  static async create(settings: Settings, request: Requester): Promise<Renderer> {
    return new Renderer(settings, request, await findLauncher(settings.chromium));
  }

  private constructor(
    private readonly settings: Settings,
    request: Requester,
    launcher: Launcher,
  ) {
    this.#manners = new Manners(settings, request);
    this.#resources = new Resources(this.#manners);
    this.#browsers = new Browsers(launcher, settings.userAgent);
    if (Array.isArray(settings.render)) this.#patterns = settings.render.map(toPattern);
  }

  readonly robots: RobotsFetcher = (origin, access) => this.#manners.robots(origin, access);

  readonly request: Requester = (request, access, sending) => this.#manners.request(request, access, sending);

  /** Like `request`, for a page. One whose script goes elsewhere comes back as a redirect. */
  readonly requestPage: Requester = async (request, access, sending) => {
    const { url } = request;
    const cookieVersion = access.cookies.version;
    const reply = await this.request(request, access, sending);
    const { status, headers, body } = reply;
    if (status >= 300 || !body?.length || this.#patterns?.some((pattern) => pattern.test(url)) === false) return reply;
    const content = new ResponseContent(headers, body);
    if (!content.isHtml) return reply;

    // The browser is told the charset that the crawl has found, since it would guess another for an undeclared page.
    const document = { status: 200, headers: withCharset(content, content.encoding), body };
    const rendering = await this.#tabs.pass(access.signal, () =>
      this.#render({ url, document, cookieVersion }, access),
    );
    if ('location' in rendering) return { status, headers, location: rendering.location };
    return { status, headers: withCharset(content, 'utf-8'), body: Buffer.from(rendering.html) };
  };

  close(): Promise<void> {
    return this.#browsers.close();
  }

  async #render(page: Pick<Visit, 'url' | 'document' | 'cookieVersion'>, access: Access): Promise<Rendering> {
    const closed = new AbortController();
    const close = (): void => closed.abort();
    setMaxListeners(0, closed.signal);
    access.signal.addEventListener('abort', close);
    const own = { ...access, signal: closed.signal };
    const visit = { ...page, resources: this.#resources, access: own, turnSignal: access.signal };
    try {
      return await this.#browsers.use((context) => Tab.open(context, visit, this.settings).finally(close));
    } catch (error) {
      // A browser that does not start is no fault of the page's, and ends the run.
      if (error instanceof FetchError || error instanceof InputError) throw error;
      throw new FetchError('render', `Chromium failed on the page: ${messageOf(error).split('\n', 1)}`, true);
    } finally {
      access.signal.removeEventListener('abort', close);
    }
  }
}

function withCharset({ headers, mediaType }: ResponseContent, charset: string): HeaderMap {
  const essence = mediaType.essence === 'application/xhtml+xml' ? mediaType.essence : 'text/html';
  return { ...headers, 'content-type': `${essence}; charset=${charset}` };
}
