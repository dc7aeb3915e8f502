import type { Browser, BrowserContext } from 'playwright-core';
import type { Launcher } from './launch.js';

/** One Chromium for all of a crawl's pages. It starts with the first, and again after it has died. */
export class Browsers {
  #shared?: Promise<Browser>;

  constructor(
    private readonly launcher: Launcher,
    private readonly userAgent: string,
  ) {}

  /** A context of its own keeps one page's storage and workers from the next. */
  async use<T>(work: (context: BrowserContext) => Promise<T>): Promise<T> {
    // In one process, a page that hangs or a context that closes takes all the others along.
    const { isSingleProcess } = this.launcher;
    const browser = await (isSingleProcess ? this.launcher.launch() : this.#share());
    let context: BrowserContext | undefined;
    try {
      context = await browser.newContext({
        userAgent: this.userAgent,
        acceptDownloads: false,
        serviceWorkers: 'block',
      });
      return await work(context);
    } finally {
      await (isSingleProcess ? browser : context)?.close().catch(() => {});
    }
  }

  async close(): Promise<void> {
    await this.#shared?.then((browser) => browser.close()).catch(() => {});
  }

  #share(): Promise<Browser> {
    const forget = (): void => {
      this.#shared = undefined;
    };
    if (!this.#shared) {
      this.#shared = this.launcher.launch();
      this.#shared.then((browser) => browser.once('disconnected', forget), forget);
    }
    return this.#shared;
  }
}
