import { LRUCache } from 'lru-cache';
import type { Reply } from '../model/reply.js';
import { originOf, pathOf } from '../model/url.js';
import { isAlike, likenessOf } from '../policy/likeness.js';

const HEAD_BYTES = 64 * 1024;

const titleOf = ({ body }: Reply): string | undefined =>
  /<title[^<>]*>([^<]*)/i.exec(body?.toString('latin1', 0, HEAD_BYTES) ?? '')?.[1];

/**
 * A block or a lost login may begin while a page is loading its data, and the engine sees only pages. So when a script
 * or data comes as a refusal, a redirect or a whole HTML page, the page is asked for again, to see if it still answers.
 */
export class Recheck {
  /** Odd answers that meant nothing, such as the 401 that a site gives every visitor who is not signed in. */
  readonly #harmless = new LRUCache<string, true>({ max: 1000 });

  /** Gives the page's new answer, if that differs from its first. */
  async newAnswer(
    url: string,
    reply: Reply,
    page: { first: Reply; askAgain(): Promise<Reply> },
  ): Promise<Reply | undefined> {
    const title = /html/i.test(String(reply.headers['content-type'])) ? titleOf(reply) : undefined;
    const isOdd = reply.status >= 300 ? reply.status !== 404 : title !== undefined;
    const key = `${reply.status} ${originOf(url)}${pathOf(url)} ${title}`;
    if (!isOdd || this.#harmless.has(key)) return undefined;
    const again = await page.askAgain();
    if (again.status !== page.first.status || titleOf(again) !== titleOf(page.first)) {
      const [ofData, ofPage] = [likenessOf(reply), likenessOf(again)];
      const isSameCause = isAlike(ofData, ofPage) || (ofData?.kind === 'denied' && ofPage?.signIn);
      return isSameCause ? { ...again, isInterruption: true } : again;
    }
    this.#harmless.set(key, true);
    return undefined;
  }
}
