import { FetchError } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import { RENDER_LIMITS } from './limits.js';
import { clickScript, lookScript, SCROLL_SCRIPT, type View } from './page-scripts.js';
import type { Traffic } from './traffic.js';

const LOOK_MS = 100;
/** With `waitFor`: how long a page gets to react to being scrolled, unless `scroll` says that it will. */
const REACTION_MS = 200;

const { quietMs: QUIET_MS, patienceMs: PATIENCE_MS } = RENDER_LIMITS;

export interface OpenPage {
  traffic: Traffic;
  evaluate<T>(script: string): Promise<T>;
  /** Whether the page has gone elsewhere, so that there is nothing left to wait for. */
  hasLeft(): Promise<boolean>;
}

export interface Settled {
  /** The element of `waitFor` did not come. */
  lacksTarget: boolean;
  /** The page had been growing, and then its site failed to send what a click or a scroll asked for. */
  wasInterrupted: boolean;
  /** Describes the limit that kept the page from showing more, if one did. */
  limit?: string;
}

/** Waits, scrolls and clicks until a page shows all that it is going to. */
export class Settler {
  readonly #startedAt = performance.now();
  readonly #allowedMs: number;
  #clicks = 0;
  #scrolls = 0;
  #scrolledHeight = 0;
  #quietMs = 0;

  constructor(
    private readonly page: OpenPage,
    private readonly settings: Settings,
  ) {
    this.#allowedMs = Math.max(settings.timeoutMs, RENDER_LIMITS.pageMs);
  }

  /** Resolves when the page is ready to be worked by the user's code. */
  async loaded(): Promise<void> {
    await this.#until((view) => view.hasTarget || this.#isQuiet(view), {
      stopAt: this.settings.waitFor,
      mayScroll: () => false,
    });
  }

  /** Resolves when the page is ready to be read. */
  async complete(): Promise<Settled> {
    const { waitFor, click } = this.settings;
    const { losses } = this.page.traffic;
    let view = await (waitFor ? this.#untilTarget(waitFor) : this.#until((now) => this.#isQuiet(now)));
    const lacksTarget = waitFor !== undefined && !view.hasTarget;
    let hasMore = view.hasButton;
    while (click && hasMore && this.#clicks < RENDER_LIMITS.clicks && !this.#isOverdue) {
      const { size } = view;
      view = await this.#click(click, size);
      hasMore = view.hasButton && view.size > size && !losses.isRecent;
    }
    return { lacksTarget, wasInterrupted: this.#wasInterrupted, limit: this.#limitMet(view, hasMore) };
  }

  get #wasInterrupted(): boolean {
    return (this.#clicks > 0 || this.#scrolls > 1) && this.page.traffic.losses.isRecent;
  }

  #limitMet({ height }: View, hasMoreToClick: boolean): string | undefined {
    if (this.page.traffic.isOverLimit) return 'It asked for more requests or bytes than one page may load';
    if (this.#isOverdue)
      return `It was still loading after ${this.#allowedMs / 1000} seconds. A longer timeout allows more.`;
    if (hasMoreToClick) return `It was still growing after ${this.#clicks} clicks`;
    const isOutOfScrolls = this.#scrolls > 0 && !this.#hasScrollsLeft && height > this.#scrolledHeight;
    return isOutOfScrolls
      ? `It was still growing after ${this.#scrolls} scrolls. The scroll option allows more.`
      : undefined;
  }

  async #click(selector: string, sizeBefore: number): Promise<View> {
    const { traffic } = this.page;
    this.#clicks++;
    // The button may be a link, which the crawl follows like any other.
    traffic.navigation = 'ignore';
    traffic.startOver();
    await this.page.evaluate(clickScript(selector));
    // While clicking brings more, it needs no scrolls and uses up none.
    const mayScroll = ({ hasButton, size }: View): boolean => !hasButton || size <= sizeBefore;
    return this.#until((view) => this.#quietMs >= this.#waitAfterClick(view, sizeBefore), { mayScroll });
  }

  get #isOverdue(): boolean {
    return performance.now() > this.#startedAt + this.#allowedMs;
  }

  get #hasScrollsLeft(): boolean {
    return this.#scrolls < (this.settings.scroll ?? RENDER_LIMITS.scrolls);
  }

  #isQuiet({ isBlank }: View): boolean {
    return this.#quietMs >= (isBlank ? PATIENCE_MS : QUIET_MS);
  }

  #isScrollDue({ height }: View): boolean {
    return height > this.#scrolledHeight && this.#hasScrollsLeft && !this.#wasInterrupted;
  }

  async #untilTarget(selector: string): Promise<View> {
    const { traffic } = this.page;
    const found = await this.#until((view) => view.hasTarget, { stopAt: selector });
    // A button may be there before the script that makes it work.
    if (found.hasButton) return this.#until((view) => this.#isQuiet(view));
    if (!found.hasTarget || (this.#scrolls === 0 && !this.#isScrollDue(found))) return found;
    if (this.#scrolls === 0) traffic.startOver();
    const mayBringMore = (): boolean => this.settings.scroll !== undefined || traffic.hasAsked || this.#scrolls > 1;
    return this.#until(() => this.#quietMs >= (mayBringMore() ? QUIET_MS : REACTION_MS));
  }

  /** A click has done its work once its request is answered, the page has grown, and the button is back. */
  #waitAfterClick({ size, hasButton }: View, sizeBefore: number): number {
    const { hasAsked } = this.page.traffic;
    if (size <= sizeBefore || (!hasButton && !hasAsked)) return PATIENCE_MS;
    return hasButton && hasAsked ? LOOK_MS : QUIET_MS;
  }

  /** Looks at the page until `isDone`, or for `timeoutMs`. Whenever it is idle and has grown longer, it is scrolled. */
  async #until(
    isDone: (view: View) => boolean,
    { stopAt, mayScroll = () => true }: { stopAt?: string; mayScroll?(view: View): boolean } = {},
  ): Promise<View> {
    const { page, settings } = this;
    const script = lookScript(LOOK_MS, { waitFor: settings.waitFor, click: settings.click, stopAt });
    this.#quietMs = 0;
    for (let spentMs = 0; ; ) {
      const lookedAt = performance.now();
      // The answer waits for running scripts, so a page that is busy, or starved of CPU, does not pass for quiet.
      const view = await page.evaluate<View>(script);
      if (await page.hasLeft()) return { ...view, hasTarget: false, hasButton: false };
      const isIdle = !page.traffic.takeActivity() && view.isParsed;
      this.#quietMs = isIdle ? this.#quietMs + LOOK_MS : 0;
      if (!page.traffic.isPaced) spentMs += performance.now() - lookedAt;
      else if (this.#isOverdue)
        throw new FetchError('timeout', "What the page loads takes too long at its host's pace", true);
      if (this.#isOverdue || spentMs >= settings.timeoutMs) {
        page.traffic.giveUp();
        return view;
      }
      if (mayScroll(view) && isIdle && this.#isScrollDue(view) && !(stopAt && view.hasTarget)) {
        this.#scrolls++;
        this.#scrolledHeight = view.height;
        [spentMs, this.#quietMs] = [0, 0];
        page.traffic.startOver();
        await page.evaluate(SCROLL_SCRIPT);
      } else if (view.isParsed && isDone(view)) return view;
    }
  }
}
