import type { Browser, BrowserContext } from 'playwright-core';
import { waitInLine } from '../model/wait-in-line.js';
import type { Launcher } from './launch.js';
import { RENDER_LIMITS } from './limits.js';
import { unlessAborted, unlessCrashed, unlessDisconnected } from './race.js';
import { SiteState } from './site-state.js';
import { Tab } from './tab.js';

/** How long a page may take to go, before its whole context does. */
const UNLOAD_MS = 5000;

/** A tab in a browser context of its own, so that pages which are open at once share no cookies and no process. */
export interface Slot {
  tab: Tab;
  state: SiteState;
  context: BrowserContext;
  pagesShown: number;
}

/** The crawl's tabs. Chromium starts with the first page, and again after it has died. */
export class TabPool {
  #shared?: Promise<Browser>;
  #free: number = RENDER_LIMITS.openPages;
  readonly #idle: Slot[] = [];
  readonly #waiting = new Set<() => void>();
  /** Pages from their start until their tab is free again. */
  readonly #running = new Set<Promise<unknown>>();

  constructor(
    private readonly launcher: Launcher,
    private readonly userAgent: string,
    /** For the user's `interact`, which may leave routes, listeners and scripts behind in a tab. */
    private readonly needsNewTabs: boolean,
  ) {}

  /** Waits for a free tab. One in which `work` fails is not used again. */
  async use<T>(signal: AbortSignal, work: (slot: Slot) => Promise<T>): Promise<T> {
    await waitInLine(this.#waiting, signal, () => this.#admit());
    const taken = this.#take();
    const result = taken.then((slot) => unlessAborted(signal, unlessCrashed(slot.tab.page, work(slot))));
    const running = taken
      .then((slot) => result.then(() => this.#giveBack(slot)).catch(() => this.#discard(slot.context)))
      .catch(() => {})
      .finally(() => {
        this.#running.delete(running);
        this.#free++;
        this.#admit();
      });
    this.#running.add(running);
    return result;
  }

  async close(): Promise<void> {
    await Promise.all(this.#running);
    if (this.launcher.isSingleProcess) await Promise.all(this.#idle.map(({ context }) => this.#discard(context)));
    await this.#shared?.then((browser) => browser.close()).catch(() => {});
  }

  #admit(): void {
    const [enter] = this.#waiting;
    if (!enter || this.#free === 0) return;
    this.#waiting.delete(enter);
    this.#free--;
    enter();
  }

  async #take(): Promise<Slot> {
    for (let slot = this.#idle.pop(); slot; slot = this.#idle.pop()) {
      if (slot.tab.isAlive) return slot;
      await this.#discard(slot.context);
    }
    const browser = await (this.launcher.isSingleProcess ? this.launcher.launch() : this.#share());
    const options = { userAgent: this.userAgent, acceptDownloads: false, serviceWorkers: 'block' } as const;
    const context = await unlessDisconnected(browser, browser.newContext(options));
    try {
      const tab = await unlessDisconnected(browser, Tab.open(context));
      return { tab, state: new SiteState(context), context, pagesShown: 0 };
    } catch (error) {
      await this.#discard(context);
      throw error;
    }
  }

  async #giveBack(slot: Slot): Promise<void> {
    if (++slot.pagesShown === RENDER_LIMITS.pagesPerTab) return this.#discard(slot.context);
    const { tab } = slot;
    const clearing = this.needsNewTabs ? replaceTab(slot) : unlessCrashed(tab.page, tab.unload());
    await unlessAborted(AbortSignal.timeout(UNLOAD_MS), clearing);
    this.#idle.push(slot);
  }

  /** In one process, a page that hangs or a context that closes takes all others along. So each has its own browser. */
  async #discard(context: BrowserContext): Promise<void> {
    const browser = context.browser();
    if (browser)
      await unlessDisconnected(browser, (this.launcher.isSingleProcess ? browser : context).close()).catch(() => {});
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

async function replaceTab(slot: Slot): Promise<void> {
  const used = slot.context.pages();
  slot.tab = await Tab.open(slot.context);
  await Promise.all(used.map((page) => page.close()));
}
