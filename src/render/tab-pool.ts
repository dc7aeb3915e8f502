import type { Browser, BrowserContext } from 'playwright-core';
import { FetchError } from '../model/failure.js';
import type { Launcher } from './launch.js';
import { RENDER_LIMITS } from './limits.js';
import { SiteState } from './site-state.js';
import { Tab, unlessCrashed } from './tab.js';

/** How long a page may take to go, before its whole context does. */
const UNLOAD_MS = 5000;

/** A tab in a browser context of its own, so that pages which are open at once share no cookies and no process. */
export interface Seat {
  tab: Tab;
  state: SiteState;
  context: BrowserContext;
  pagesShown: number;
}

/** The crawl's tabs. Chromium starts with the first page, and again after it has died. */
export class TabPool {
  #shared?: Promise<Browser>;
  #free: number = RENDER_LIMITS.openPages;
  readonly #idle: Seat[] = [];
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
  async use<T>(signal: AbortSignal, work: (seat: Seat) => Promise<T>): Promise<T> {
    await this.#enter(signal);
    const taken = this.#take();
    const result = taken.then((seat) => unlessAborted(signal, unlessCrashed(seat.tab.page, work(seat))));
    const running = taken
      .then((seat) => result.then(() => this.#giveBack(seat)).catch(() => this.#discard(seat.context)))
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

  #enter(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const enter = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      const leave = (): void => {
        this.#waiting.delete(enter);
        reject(stopping());
      };
      if (signal.aborted) return leave();
      signal.addEventListener('abort', leave);
      this.#waiting.add(enter);
      this.#admit();
    });
  }

  #admit(): void {
    const [enter] = this.#waiting;
    if (!enter || this.#free === 0) return;
    this.#waiting.delete(enter);
    this.#free--;
    enter();
  }

  async #take(): Promise<Seat> {
    for (let seat = this.#idle.pop(); seat; seat = this.#idle.pop()) {
      if (seat.tab.isAlive) return seat;
      await this.#discard(seat.context);
    }
    const browser = await (this.launcher.isSingleProcess ? this.launcher.launch() : this.#share());
    const context = await browser.newContext({
      userAgent: this.userAgent,
      acceptDownloads: false,
      serviceWorkers: 'block',
    });
    try {
      return { tab: await Tab.open(context), state: new SiteState(context), context, pagesShown: 0 };
    } catch (error) {
      await this.#discard(context);
      throw error;
    }
  }

  async #giveBack(seat: Seat): Promise<void> {
    if (++seat.pagesShown === RENDER_LIMITS.pagesPerTab) return this.#discard(seat.context);
    const { tab } = seat;
    const clearing = this.needsNewTabs ? replaceTab(seat) : unlessCrashed(tab.page, tab.unload());
    await unlessAborted(AbortSignal.timeout(UNLOAD_MS), clearing);
    this.#idle.push(seat);
  }

  /** In one process, a page that hangs or a context that closes takes all others along. So each has its own browser. */
  async #discard(context: BrowserContext): Promise<void> {
    await (this.launcher.isSingleProcess ? context.browser() : context)?.close().catch(() => {});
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

async function replaceTab(seat: Seat): Promise<void> {
  const used = seat.context.pages();
  seat.tab = await Tab.open(seat.context);
  await Promise.all(used.map((page) => page.close()));
}

function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(stopping()));
    work.then(resolve, reject);
  });
}

const stopping = (): FetchError => new FetchError('aborted', 'The crawl is stopping');
