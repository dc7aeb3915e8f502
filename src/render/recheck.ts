import { LRUCache } from 'lru-cache';
import { joinedHeader } from '../model/headers.js';
import type { Reply } from '../model/reply.js';
import { originOf, pathOf } from '../model/url.js';
import { isAlike, likenessOf } from '../policy/likeness.js';

const HEAD_BYTES = 64 * 1024;

const titleOf = ({ body }: Reply): string | undefined =>
  /<title[^<>]*>([^<]*)/i.exec(body?.toString('latin1', 0, HEAD_BYTES) ?? '')?.[1];

/** Sees a script or a piece of data that a page has got from its own site. */
export type ContentWatcher = (url: string, reply: Reply) => Promise<void>;

/**
 * A block or a lost login may begin while a page is loading its data, and the engine sees only pages. So when a script
 * or data comes as a refusal, a redirect or a whole HTML page, the page is asked for again, to see if it still answers.
 */
export class Recheck {
  /** Odd answers that meant nothing, such as the 401 that a site gives every visitor who is not signed in. */
  readonly #harmless = new LRUCache<string, true>({ max: 1000 });

  /** For the page that answered with `first`. `onChange` gets its new answer, if that differs. */
  watch(first: Reply, askAgain: () => Promise<Reply>, onChange: (answer: Reply) => void): ContentWatcher {
    let asking: Promise<Reply> | undefined;
    return async (url, reply) => {
      const title = /html/i.test(joinedHeader(reply.headers, 'content-type')) ? titleOf(reply) : undefined;
      const isOdd = reply.status >= 300 ? reply.status !== 404 : title !== undefined;
      const key = `${reply.status} ${originOf(url)}${pathOf(url)} ${title}`;
      if (!isOdd || this.#harmless.has(key)) return;
      asking ??= askAgain().finally(() => {
        asking = undefined;
      });
      const again = await asking;
      if (again.status === first.status && titleOf(again) === titleOf(first)) return void this.#harmless.set(key, true);
      const [ofData, ofPage] = [likenessOf(reply), likenessOf(again)];
      const isSameCause = isAlike(ofData, ofPage) || (ofData?.kind === 'denied' && ofPage?.signIn);
      onChange(isSameCause ? { ...again, isInterruption: true } : again);
    };
  }
}
