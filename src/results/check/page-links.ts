import { LIMITS } from '../../model/limits.js';
import type { ResponseContent } from '../../page/content.js';
import { LinkResolver } from '../../page/links.js';
import { paramDropper } from '../../policy/drop-params.js';

/** A page as it is sent to a thread. */
export interface PackedPage {
  url: string;
  /** Its gzipped WARC record. */
  member: Buffer;
  dropParams?: string[];
}

/** What a task makes of a page. */
export type PageReading<T> = T | { isDamaged: true };

/** Where a link points. */
export interface LinkTarget {
  /** As the crawl knows it. */
  url: string;
  /** With the link's fragment. */
  href: string;
  fragment: string;
}

/** Returns the function that resolves a page's links as the crawl did, but keeps their fragments. */
export function linkLocator(
  page: PackedPage,
  content: ResponseContent,
  base: string | undefined,
): (written: string) => LinkTarget | undefined {
  const resolver = new LinkResolver(page.url, base, content.linkEncoding);
  const clean = paramDropper(page.dropParams);
  const urls = new Map<string, string | undefined>();
  let room: number = LIMITS.linkCharacters;
  return (written) => {
    const cut = written.indexOf('#') + 1 || written.length;
    const bare = written.slice(0, cut);
    if (!urls.has(bare) && room > 0) {
      room -= resolver.base.length + bare.length;
      const resolved = resolver.resolve(bare);
      urls.set(bare, resolved && clean(resolved));
    }
    const url = urls.get(bare);
    const fragment = normalizeFragment(written.slice(cut));
    return url === undefined ? undefined : { url, fragment, href: fragment ? `${url}#${fragment}` : url };
  };
}

/** As a browser keeps it: escaped, and without a directive such as `:~:text=`. */
function normalizeFragment(written: string): string {
  if (/^[\w.,()%-]*$/.test(written)) return written;
  return new URL(`http://host/#${written}`).hash.slice(1).replace(/:~:.*/, '');
}
