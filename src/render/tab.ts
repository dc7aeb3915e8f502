import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, CDPSession } from 'playwright-core';
import { tooLarge } from '../http/body.js';
import { Deadline } from '../http/deadline.js';
import { FetchError } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import { lendCookies } from './browser-cookies.js';
import { RENDER_LIMITS } from './limits.js';
import { snapshotScript } from './snapshot.js';
import { Traffic, type Visit } from './traffic.js';

const LOOK_MS = 100;

/** What the page holds in the end, or where it went. */
export type Rendering = { html: string } | { location: string };

/** One page, from its fetched document to its HTML as scripts left it. */
export class Tab {
  private constructor(
    private readonly visit: Visit,
    private readonly settings: Settings,
    private readonly session: CDPSession,
    private readonly frameId: string,
  ) {}

  static async open(context: BrowserContext, visit: Visit, settings: Settings): Promise<Rendering> {
    const page = await context.newPage();
    return new Promise((resolve, reject) => {
      // What was sent to a dead page is never answered.
      const onCrash = (): void => reject(new Error('it crashed'));
      page.once('crash', onCrash).once('close', onCrash);
      async function render(): Promise<Rendering> {
        const session = await context.newCDPSession(page);
        const { frameTree } = await session.send('Page.getFrameTree');
        return new Tab(visit, settings, session, frameTree.frame.id).#render(context);
      }
      render().then(resolve, reject);
    });
  }

  async #render(context: BrowserContext): Promise<Rendering> {
    const { url, access, cookieVersion } = this.visit;
    const takeCookiesBack = await lendCookies(access.cookies, context);
    const traffic = new Traffic(this.session, this.frameId, this.visit);
    await traffic.intercept();
    const { errorText } = await this.session.send('Page.navigate', { url });
    if (errorText) throw new Error(errorText);

    for (const settling = this.#settle(traffic); ; ) {
      const { done } = await settling.next();
      await takeCookiesBack();
      const location = traffic.takeDestination();
      // With nothing new to send, a reload would only give the same page again.
      if (location && (location !== url || access.cookies.version > cookieVersion)) return { location };
      if (done) return { html: await this.#snapshot() };
    }
  }

  /** Ends when the page is quiet or its time is up, and yields whenever it tries to leave. */
  async *#settle(traffic: Traffic): AsyncGenerator<void> {
    const { timeoutMs } = this.settings;
    const startedAt = performance.now();
    let [quietMs, spentMs] = [0, 0];
    while (quietMs < RENDER_LIMITS.quietMs && spentMs < timeoutMs) {
      if (traffic.isLeaving) yield;
      const lookedAt = performance.now();
      await sleep(LOOK_MS, undefined, { signal: this.visit.access.signal });
      // The answer waits for running scripts, so a page that is busy, or starved of CPU, does not pass for quiet.
      const isParsed = (await this.#evaluate('document.readyState')) !== 'loading';
      quietMs = traffic.takeActivity() || !isParsed ? 0 : quietMs + LOOK_MS;
      if (!traffic.isPaced) spentMs += performance.now() - lookedAt;
      else if (lookedAt - startedAt > Math.max(timeoutMs, RENDER_LIMITS.pacedMs)) {
        throw new FetchError('timeout', "What the page loads takes too long at its host's pace", true);
      }
    }
  }

  async #snapshot(): Promise<string> {
    const { maxBodyBytes: bytes } = this.settings;
    // In a world of its own, the script sees the page's elements and none of its scripts' changes to built-ins.
    const world = await this.#inTime(this.session.send('Page.createIsolatedWorld', { frameId: this.frameId }));
    const html = await this.#evaluate(snapshotScript(this.visit.url, bytes), world.executionContextId);
    if (typeof html !== 'string' || Buffer.byteLength(html) > bytes) throw tooLarge({ bytes });
    return html;
  }

  async #evaluate(expression: string, contextId?: number): Promise<unknown> {
    const evaluation = this.session.send('Runtime.evaluate', { expression, contextId, returnByValue: true });
    const { result, exceptionDetails } = await this.#inTime(evaluation);
    if (exceptionDetails && contextId) throw new Error(exceptionDetails.text);
    return result.value;
  }

  /** A script in an endless loop leaves no time for an answer. */
  #inTime<T>(answer: Promise<T>): Promise<T> {
    const deadline = new Deadline(this.settings.timeoutMs, this.visit.access.signal);
    return deadline.race(answer).finally(() => deadline.clear());
  }
}
