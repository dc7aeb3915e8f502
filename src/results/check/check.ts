import pMap from 'p-map';
import type { CrawlStatus } from '../../model/status.js';
import { POOL_CONCURRENCY } from '../../page/pool.js';
import { batchesOf, type CrawlSource, type Entry } from '../source.js';
import { withMembers } from '../stored-page.js';
import { SOMEWHERE } from '../whereabouts.js';
import { AnchorIndex } from './anchor-index.js';
import { anchorsOf } from './anchors.task.js';
import { Coverage } from './coverage.js';
import { FaultList } from './fault-list.js';
import type { CheckOptions, CheckResult } from './faults.js';
import type { PackedPage } from './page-links.js';
import { Redirects } from './redirects.js';
import { linksTo } from './referrers.task.js';
import { kindOf, verdictOn } from './verdict.js';

/** Finds the broken pages, assets, anchors and outside links of a stored crawl. It makes no request. */
export async function checkCrawl(source: CrawlSource, options: CheckOptions = {}): Promise<CheckResult> {
  const checker = new Checker(source, await source.status(), options);
  for await (const entries of batchesOf(source)) await checker.add(entries);
  return checker.result();
}

/** For a caller who walks the crawl anyway: `add` each batch, and then ask for the `result`. */
export class Checker {
  readonly #checked = { page: 0, asset: 0, external: 0 };
  readonly #redirects = new Redirects();
  readonly #anchors = new AnchorIndex();
  readonly #faults: FaultList;
  readonly #coverage: Coverage;

  constructor(
    private readonly source: CrawlSource,
    private readonly status: CrawlStatus,
    private readonly options: CheckOptions = {},
  ) {
    this.#faults = new FaultList(this.#redirects, options);
    this.#coverage = new Coverage(source, status);
  }

  async add(entries: Entry[]): Promise<void> {
    this.options.signal?.throwIfAborted();
    for (const entry of entries) {
      const verdict = verdictOn(entry);
      if (verdict === 'broken') this.#faults.addBroken(entry);
      if (verdict !== 'unverified' && entry.result?.state !== 'redirected') this.#checked[kindOf(entry)]++;
      this.#redirects.add(entry);
      await this.#coverage.add(entry);
    }
    if (this.options.anchors === false) return;
    const pages = entries.filter(
      ({ request, result }) => request.key === undefined && (result?.state === 'fetched' || result?.location),
    );
    await this.#forEachBody(pages, async ({ request, result }, page) => {
      if (!page) return;
      const looksForAssets = !this.status.options.checkAssets && !this.#coverage.hasAssets;
      const anchors = await anchorsOf({ ...page, isRedirect: result?.state !== 'fetched', looksForAssets });
      this.#anchors.add(request.url, anchors);
      if (anchors.hasAssets) this.#coverage.hasAssets = true;
    });
  }

  async result(): Promise<CheckResult> {
    const faults = this.#faults;
    faults.addRedirects();
    const anchors = this.#anchors.judge(this.#redirects);
    for (const links of anchors.missing) faults.addMissingAnchor(links);
    if (faults.count > 0 || this.#redirects.sources.length > 0) await this.#walkAgain();
    return {
      faults: faults.sorted(),
      faultCount: faults.count,
      redirects: this.#redirects.chains(),
      checked: { ...this.#checked, anchor: anchors.checked },
      ...this.#coverage.notices(this.options.whereabouts ?? SOMEWHERE),
    };
  }

  /** A page is stored before its links turn out to be broken. Only the bodies of pages that have such links are read. */
  async #walkAgain(): Promise<void> {
    for await (const entries of batchesOf(this.source)) {
      this.options.signal?.throwIfAborted();
      const wantedOn = new Map<Entry, Set<string>>();
      for (const entry of entries) {
        this.#redirects.addIfTarget(entry);
        const wanted = this.#faults.countPage(entry);
        if (wanted.size > 0) wantedOn.set(entry, wanted);
      }
      await this.#forEachBody([...wantedOn.keys()], async (entry, page) => {
        const wanted = wantedOn.get(entry) ?? new Set();
        const withAssets = this.status.options.images || (entry.result?.assets ?? []).some((url) => wanted.has(url));
        const found = page && (await linksTo({ ...page, wanted, withAssets }));
        this.#faults.addReferrers(entry.request.url, wanted, found?.links ?? []);
      });
    }
  }

  async #forEachBody(entries: Entry[], read: (entry: Entry, page?: PackedPage) => Promise<void>): Promise<void> {
    const { dropParams } = this.status.options;
    await pMap(
      withMembers(this.source, entries),
      ([entry, member]) => read(entry, member && { url: entry.request.url, member, dropParams }),
      { concurrency: POOL_CONCURRENCY },
    );
  }
}
