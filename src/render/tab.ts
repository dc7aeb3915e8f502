import type { BrowserContext, CDPSession, Page } from 'playwright-core';
import { FORGET_SCRIPT } from './page-scripts.js';
import type { Paused } from './protocol.js';
import { unlessCrashed } from './race.js';

const WORLD = 'ripplecrawl';

/** A browser tab that shows one page after another. Opening a tab costs several times as much as loading a page. */
export class Tab {
  /** Answers the requests of the page that is shown. Between pages, all are refused. */
  onRequest?: (paused: Paused) => void;
  /** Hears of each WebSocket that the page tries to open. None connects, since the browser has no network. */
  onSocket?: (url: string) => void;
  /** The id of the isolated world of the document that is shown. */
  #world?: number;

  #isDead = false;

  private constructor(
    readonly page: Page,
    readonly session: CDPSession,
    readonly frameId: string,
  ) {
    page.once('crash', () => {
      this.#isDead = true;
    });
    page.on('websocket', (socket) => this.onSocket?.(socket.url()));
    // Playwright's own routing would let a redirect's next request pass unseen.
    session.on('Fetch.requestPaused', (paused) => (this.onRequest ? this.onRequest(paused) : void this.refuse(paused)));
  }

  static async open(context: BrowserContext): Promise<Tab> {
    const page = await context.newPage();
    async function attach(): Promise<Tab> {
      const session = await context.newCDPSession(page);
      const enabling = [session.send('Fetch.enable'), session.send('Page.enable')];
      const [{ frameTree }] = await Promise.all([session.send('Page.getFrameTree'), ...enabling]);
      return new Tab(page, session, frameTree.frame.id);
    }
    return unlessCrashed(page, attach());
  }

  get isAlive(): boolean {
    return !this.#isDead && !this.page.isClosed();
  }

  /** `firstScript` runs before the page's own scripts. */
  async load(url: string, firstScript?: string): Promise<void> {
    const { session } = this;
    const added =
      firstScript &&
      (await session.send('Page.addScriptToEvaluateOnNewDocument', { source: firstScript, worldName: WORLD }));
    this.#world = undefined;
    const { errorText } = await session.send('Page.navigate', { url });
    if (errorText) throw new Error(errorText);
    if (!added) return;
    // This is answered only once the document is there.
    await this.evaluate('0');
    await session.send('Page.removeScriptToEvaluateOnNewDocument', added);
  }

  async refuse({ requestId, resourceType }: Paused): Promise<void> {
    // Any other reason would replace a page that tried to leave with an error page.
    const errorReason = resourceType === 'Document' ? 'Aborted' : 'Failed';
    await this.session.send('Fetch.failRequest', { requestId, errorReason }).catch(() => {});
  }

  /** A navigation takes the world along, so the script then runs again in the next document. */
  async evaluate<T>(expression: string, triesLeft = 5): Promise<T> {
    const { session, frameId } = this;
    this.#world ??= (await session.send('Page.createIsolatedWorld', { frameId, worldName: WORLD })).executionContextId;
    const call = { expression, contextId: this.#world, returnByValue: true, awaitPromise: true };
    try {
      const { result, exceptionDetails } = await session.send('Runtime.evaluate', call);
      if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
      return result.value;
    } catch (error) {
      if (triesLeft === 1) throw error;
      this.#world = undefined;
      return this.evaluate(expression, triesLeft - 1);
    }
  }

  /** Ends the page, so that none of its scripts runs into the next. */
  async unload(): Promise<void> {
    await this.evaluate(FORGET_SCRIPT);
    await this.load('about:blank');
  }
}
