import { keyOf } from '../../model/request.js';
import type { Entry } from '../source.js';
import type { AnchorLinks } from './anchor-index.js';
import { type CheckOptions, FAULT_KINDS, type Fault, type Hop } from './faults.js';
import type { Redirects } from './redirects.js';
import type { FoundLink } from './referrers.task.js';
import { kindOf } from './verdict.js';

/** Where a link that has to be mended ends up. */
interface Arrival {
  fault: Fault;
  via?: Hop[];
}

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** The faults of a crawl, and the links that lead to each. */
export class FaultList {
  /** Also those that were past the limit. */
  count = 0;
  readonly #faults = new Map<string, Fault>();
  readonly #unlisted = new Set<string>();
  /** By request key, or by URL with fragment. */
  readonly #arrivals = new Map<string, Arrival>();
  /** By page, its links to missing anchors. */
  readonly #anchorLinks = new Map<string, string[]>();

  constructor(
    private readonly redirects: Redirects,
    private readonly limits: CheckOptions,
  ) {}

  addBroken(entry: Entry): void {
    const { status, reason = '', message = '' } = entry.result ?? {};
    const key = keyOf(entry.request);
    const fault = this.#open(key, { url: entry.request.url, kind: kindOf(entry), status, reason, message });
    if (fault) this.#arrivals.set(key, { fault });
  }

  /** Once all broken URLs are in. */
  addRedirects(): void {
    for (const start of this.redirects.sources) {
      const path = this.redirects.pathFrom(start);
      const broken = path.findIndex((url) => this.#faults.has(url));
      const fault = this.#faults.get(path[broken] ?? '');
      if (fault && broken > 0)
        this.#arrivals.set(start, { fault, via: path.slice(0, broken).map(this.redirects.hopAt) });
    }
  }

  addMissingAnchor({ url, fragment, pages }: AnchorLinks): void {
    const via = this.redirects.pathFrom(url);
    const target = `${via.pop()}#${fragment}`;
    const message = 'The page has no element with this id';
    const fault = this.#open(target, { url: target, kind: 'anchor', status: 200, reason: 'missing-anchor', message });
    if (!fault) return;
    const href = `${url}#${fragment}`;
    this.#arrivals.set(href, { fault, via: via.length > 0 ? via.map(this.redirects.hopAt) : undefined });
    for (const page of pages) {
      const links = this.#anchorLinks.get(page) ?? [];
      links.push(href);
      this.#anchorLinks.set(page, links);
    }
  }

  /** Whether a page has a link that leads to a fault. */
  isReferrer(entry: Entry): boolean {
    return this.#linksOf(entry).some((href) => this.#arrivals.has(href));
  }

  /** Counts a page for each fault that it leads to, and returns those of its links that are to be listed. */
  countPage(entry: Entry): Set<string> {
    const { maxReferrers = Infinity } = this.limits;
    const counted = new Set<Fault>();
    const wanted = new Set<string>();
    for (const href of this.#linksOf(entry)) {
      const fault = this.#arrivals.get(href)?.fault;
      if (!fault) continue;
      if (!counted.has(fault)) fault.pageCount++;
      counted.add(fault);
      if (fault.pageCount <= maxReferrers) wanted.add(href);
    }
    return wanted;
  }

  /** A link that is `wanted` and was not `found` in the page's source came from a handler or a header. */
  addReferrers(page: string, wanted: Set<string>, found: FoundLink[]): void {
    const unfound = new Set(wanted);
    for (const { url, href, text, written } of found) {
      const key = wanted.has(href) ? href : url;
      const arrival = this.#arrivals.get(key);
      arrival?.fault.from.push({ page, href, text, written, via: arrival.via });
      unfound.delete(key);
    }
    for (const key of unfound) {
      const arrival = this.#arrivals.get(key);
      arrival?.fault.from.push({ page, href: arrival.via ? key : arrival.fault.url, text: '', via: arrival.via });
    }
  }

  sorted(): Fault[] {
    const faults = [...this.#faults.values()];
    for (const { from } of faults) from.sort((a, b) => compare(a.page, b.page));
    return faults.sort((a, b) => FAULT_KINDS.indexOf(a.kind) - FAULT_KINDS.indexOf(b.kind) || compare(a.url, b.url));
  }

  #linksOf({ request, result }: Entry): string[] {
    const { links = [], assets = [], enqueued = [] } = result ?? {};
    const anchors = request.key === undefined ? (this.#anchorLinks.get(request.url) ?? []) : [];
    return links.concat(assets, enqueued.map(keyOf), anchors);
  }

  #open(key: string, facts: Omit<Fault, 'from' | 'pageCount'>): Fault | undefined {
    const { maxFaults = Infinity } = this.limits;
    if (!this.#faults.has(key) && !this.#unlisted.has(key)) {
      if (this.count++ < maxFaults) this.#faults.set(key, { ...facts, pageCount: 0, from: [] });
      else this.#unlisted.add(key);
    }
    return this.#faults.get(key);
  }
}
