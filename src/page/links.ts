import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { LIMITS } from '../model/limits.js';
import { normalizeUrl, routeOf } from '../model/url.js';

/** The special-query percent-encode set of the URL standard. */
const QUERY_ESCAPES = ` "#'<>`;

/** A folder part and a file name, of characters that resolving leaves as they are. */
const PLAIN_PATH = /^((?:[\w.-]+\/)*|\/(?:[\w.-]+\/)*)([\w-][\w.-]*)#?$/;

/** Turns a page's links into the URLs that a browser would request. */
export class LinkResolver {
  readonly base: string;
  readonly #queryEncoding?: string;
  /** Parsing a URL is the dear part, and a page's links share a few folders. */
  readonly #folders = new Map<string, string | undefined>();

  /** With `keepsRoutes`, a fragment such as `#/cart` stays, since in a browser it may be a page of its own. */
  constructor(
    url: string,
    base: string | undefined,
    encoding: string,
    private readonly keepsRoutes = false,
  ) {
    if (!/^(utf-|replacement)/i.test(encoding)) this.#queryEncoding = encoding;
    this.base = (base !== undefined && normalizeUrl(this.#encodeQuery(base), url)) || url;
  }

  resolve(href: string): string | undefined {
    const plain = href.length < LIMITS.urlLength ? PLAIN_PATH.exec(href) : null;
    if (!plain) {
      const url = normalizeUrl(this.#encodeQuery(href), this.base);
      return url && this.keepsRoutes ? url + routeOf(href) : url;
    }
    const [, folder = '', file] = plain;
    const resolved = this.#folders.get(folder) ?? normalizeUrl(`${folder}./`, this.base);
    this.#folders.set(folder, resolved);
    return resolved && resolved + file;
  }

  /** The distinct http(s) URLs, in the page's order, and how many links were past the limits. */
  resolveAll(hrefs: string[], clean: (url: string) => string): { links: string[]; surplus?: number } {
    const seen = new Set<string>();
    const links = new Set<string>();
    let surplus = 0;
    let characters = 0;
    let previous: string | undefined;
    for (const href of hrefs) {
      const fragment = href.indexOf('#');
      // The `#` stays, because a space before it belongs to the URL and one at the end does not.
      const bare = fragment < 0 || (this.keepsRoutes && routeOf(href)) ? href : href.slice(0, fragment + 1);
      if (bare === previous || seen.size === seen.add(bare).size) continue;
      previous = bare;
      if (links.size >= LIMITS.linksPerPage || characters > LIMITS.linkCharacters) {
        surplus++;
        continue;
      }
      const url = this.resolve(bare);
      // A base that is too long for a URL takes time even where the link replaces it.
      characters += this.base.length > LIMITS.urlLength ? this.base.length : (url?.length ?? 0);
      // One character too many is enough to have it refused, and to say why.
      if (url) links.add(clean(url).slice(0, LIMITS.urlLength + 1));
    }
    return { links: [...links], surplus: surplus || undefined };
  }

  /** A browser encodes a query, though not a path, in the page's own charset. */
  #encodeQuery(href: string): string {
    const encoding = this.#queryEncoding;
    if (!encoding || !/[^\0-\x7f]/.test(href)) return href;
    return href
      .replace(/[\t\n\r]/g, '')
      .trim()
      .replace(
        /^([^?#]*\?)([^#]*)/,
        (_, start, query) => start + percentEncodeAfterEncoding(encoding, query.toWellFormed(), QUERY_ESCAPES),
      );
  }
}
