import { hasAnchor, type PageAnchors } from './anchors.task.js';
import type { Redirects } from './redirects.js';

/** The links to one fragment of one URL. */
export interface AnchorLinks {
  url: string;
  fragment: string;
  pages: string[];
}

/** Holds the links with a fragment against the ids of their pages, in whatever order the pages come. */
export class AnchorIndex {
  /** How many links it has been given. */
  links = 0;
  readonly #ids = new Map<string, Set<string>>();
  readonly #replacingRedirects = new Set<string>();
  /** By URL and fragment, the pages with a link that is not known to be good. */
  readonly #open = new Map<string, Map<string, string[]>>();

  add(page: string, { ids, fragments, replacesFragment }: PageAnchors): void {
    if (replacesFragment) this.#replacingRedirects.add(page);
    if (ids) this.#ids.set(page, new Set(ids));
    const waiting = this.#open.get(page);
    for (const fragment of waiting?.keys() ?? []) if (this.#has(page, fragment)) waiting?.delete(fragment);
    for (const [url, wanted] of fragments) {
      this.links += wanted.size;
      for (const fragment of wanted) if (!this.#has(url, fragment)) this.#pagesLinking(url, fragment).push(page);
    }
  }

  /** A fragment follows its link's redirects. Only stored pages are judged. */
  *missing(redirects: Redirects): Generator<AnchorLinks> {
    for (const [url, open] of this.#open) {
      const path = redirects.pathFrom(url);
      const end = path.at(-1) ?? url;
      if (!this.#ids.has(end) || path.some((hop) => this.#replacingRedirects.has(hop))) continue;
      for (const [fragment, pages] of open) if (!this.#has(end, fragment)) yield { url, fragment, pages };
    }
  }

  #has(url: string, fragment: string): boolean {
    const ids = this.#ids.get(url);
    return ids !== undefined && hasAnchor(ids, fragment);
  }

  #pagesLinking(url: string, fragment: string): string[] {
    const open = this.#open.get(url) ?? new Map<string, string[]>();
    const pages = open.get(fragment) ?? [];
    this.#open.set(url, open.set(fragment, pages));
    return pages;
  }
}
