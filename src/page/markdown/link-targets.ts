import type { LinkResolver } from '../links.js';

/** Gives a link's absolute URL as Markdown writes it, or refuses the link. */
export type Resolve = (href: string) => string | undefined;

const ADDRESS = /^\s*(?:mailto|tel|ftp):/i;
/** A fragment that parsing would leave as it is. */
const PLAIN_FRAGMENT = /^#[!#-;=?-_a-~]+$/;

/** Under a long `base`, short links grow without measure. Past this many times the page's size, they keep only text. */
const MOST_GROWTH = 10;
const LEAST_ALLOWANCE = 1_000_000;

/** Unlike a link to follow, one to read keeps its fragment, and may be an address. Scripts and inline data go. */
export function linkTargets(resolver: LinkResolver, pageLength: number): Resolve {
  const pages = new Map<string, string | undefined>();
  let allowance = Math.max(LEAST_ALLOWANCE, MOST_GROWTH * pageLength);

  function absolute(href: string): string | undefined {
    if (ADDRESS.test(href)) return URL.parse(href)?.href.replaceAll(' ', '%20');
    const mark = href.indexOf('#');
    const page = mark < 0 ? href : href.slice(0, mark + 1);
    const url = pages.get(page) ?? resolver.resolve(page);
    pages.set(page, url);
    if (!url || mark < 0) return url;
    const fragment = href.slice(mark);
    return url + (PLAIN_FRAGMENT.test(fragment) ? fragment : new URL(fragment, url).hash);
  }

  return (href) => {
    const url = allowance > 0 ? absolute(href) : undefined;
    allowance -= url?.length ?? 0;
    return url?.replace(/[()\\]/g, '\\$&');
  };
}
