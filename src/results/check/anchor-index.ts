import { unescape as percentDecode } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import type { PageAnchors } from './anchors.task.js';
import type { Redirects } from './redirects.js';

/** The links to one fragment of one URL. */
export interface AnchorLinks {
  url: string;
  fragment: string;
  pages: string[];
}

/** About 100 MB. The ids of the other pages stay in their JSON until a link asks for them. */
const MOST_IDS_IN_SETS = 1_000_000;
const IDS_PER_EMPTY_SET = 10;

/** Holds the links with a fragment against the ids of their pages, in whatever order the pages come. */
export class AnchorIndex {
  #links = 0;
  readonly #ids = new Map<string, string>();
  readonly #sets = new LRUCache<string, Set<string>>({
    maxSize: MOST_IDS_IN_SETS,
    sizeCalculation: ({ size }) => Math.min(size + IDS_PER_EMPTY_SET, MOST_IDS_IN_SETS / 2),
    memoMethod: (url) => new Set(JSON.parse(this.#ids.get(url) ?? '[]')),
  });
  readonly #replacingRedirects = new Set<string>();
  /** By URL and fragment, the pages with a link that is not known to be good. */
  readonly #open = new Map<string, Map<string, string[]>>();

  add(page: string, { ids, fragments, replacesFragment }: PageAnchors): void {
    if (replacesFragment) this.#replacingRedirects.add(page);
    if (ids) this.#ids.set(page, ids);
    const waiting = this.#open.get(page);
    for (const fragment of waiting?.keys() ?? []) if (this.#has(page, fragment)) waiting?.delete(fragment);
    if (waiting?.size === 0) this.#open.delete(page);
    for (const [url, wanted] of fragments) {
      this.#links += wanted.size;
      for (const fragment of wanted) if (!this.#has(url, fragment)) this.#pagesLinking(url, fragment).push(page);
    }
  }

  /** A fragment follows its link's redirects. Only links to stored pages can be judged, and `checked` counts those. */
  judge(redirects: Redirects): { missing: AnchorLinks[]; checked: number } {
    const missing: AnchorLinks[] = [];
    let checked = this.#links;
    for (const [url, open] of this.#open) {
      const path = redirects.pathFrom(url);
      const end = path.at(-1) ?? url;
      const isKnown = this.#ids.has(end) && !path.some((hop) => this.#replacingRedirects.has(hop));
      for (const [fragment, pages] of open) {
        if (!isKnown) checked -= pages.length;
        else if (!this.#has(end, fragment)) missing.push({ url, fragment, pages });
      }
    }
    return { missing, checked };
  }

  #has(url: string, fragment: string): boolean {
    if (!this.#ids.has(url)) return false;
    const ids = this.#sets.memo(url);
    return ids.has(fragment) || ids.has(percentDecode(fragment));
  }

  #pagesLinking(url: string, fragment: string): string[] {
    const open = this.#open.get(url) ?? new Map<string, string[]>();
    const pages = open.get(fragment) ?? [];
    this.#open.set(url, open.set(fragment, pages));
    return pages;
  }
}
