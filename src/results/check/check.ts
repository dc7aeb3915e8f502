import pMap from 'p-map';
import type { CrawlStatus } from '../../model/status.js';
import { POOL_CONCURRENCY } from '../../page/pool.js';
import { memberReader } from '../bodies.js';
import { batchesOf, type CrawlSource, type Entry, throwIfDamaged } from '../source.js';
import { SOMEWHERE } from '../whereabouts.js';
import { AnchorIndex } from './anchor-index.js';
import { anchorsOf, type PageAnchors } from './anchors.task.js';
import { Coverage } from './coverage.js';
import { FaultList } from './fault-list.js';
import type { CheckOptions, CheckResult } from './faults.js';
import type { PackedPage, PageReading } from './page-links.js';
import { Redirects } from './redirects.js';
import { type FoundLinks, linksTo } from './referrers.task.js';
import { kindOf, verdictOn } from './verdict.js';

/** Finds the broken pages, assets, anchors and outside links of a stored crawl. It makes no request. */
export async function checkCrawl(source: CrawlSource, options: CheckOptions = {}): Promise<CheckResult> {
  const checker = new Checker(source, await source.status(), options);
  const { damaged } = checker;
  for await (const entries of batchesOf(source, { damaged, signal: options.signal })) await checker.add(entries);
  const result = await checker.result();
  throwIfDamaged(damaged);
  return result;
}

/** For a caller who walks the crawl anyway: `add` each batch, and then ask for the `result`. */
export class Checker {
  /** The crawl's files that could not be read. */
  readonly damaged = new Set<string>();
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

  /** Whether an entry can be a fault, a redirect or a gap. The others matter only for anchors and for `checked`. */
  isOfNote({ request, result }: Entry): boolean {
    const { maxDepth = Infinity } = this.status.options;
    return result?.state !== 'fetched' || Boolean(result.location || result.unfollowed) || request.depth >= maxDepth;
  }

  async add(entries: Entry[]): Promise<void> {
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
    const looksForAssets = !this.status.options.checkAssets && !this.#coverage.hasAssets;
    const readings = await this.#readBodies<PageAnchors>(pages, (page, { result }) =>
      anchorsOf({ ...page, isRedirect: result?.state !== 'fetched', looksForAssets }),
    );
    for (const [{ request }, anchors] of readings) {
      this.#anchors.add(request.url, anchors);
      if (anchors.hasAssets) this.#coverage.hasAssets = true;
    }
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
    const { source, damaged, options } = this;
    const isWanted = (entry: Entry): boolean => this.#redirects.isTarget(entry) || this.#faults.isReferrer(entry);
    for await (const entries of batchesOf(source, { wanted: isWanted, damaged, signal: options.signal })) {
      const wantedOn = new Map<Entry, Set<string>>();
      for (const entry of entries) {
        this.#redirects.addIfTarget(entry);
        const wanted = this.#faults.countPage(entry);
        if (wanted.size > 0) wantedOn.set(entry, wanted);
      }
      const found = await this.#readBodies<FoundLinks>([...wantedOn.keys()], (page, entry) => {
        const wanted = wantedOn.get(entry) ?? new Set();
        const withAssets = this.status.options.images || (entry.result?.assets ?? []).some((url) => wanted.has(url));
        return linksTo({ ...page, wanted, withAssets });
      });
      for (const [entry, wanted] of wantedOn) {
        this.#faults.addReferrers(entry.request.url, wanted, found.get(entry)?.links ?? []);
      }
    }
  }

  /** Runs a task on the body of each entry, on the pool. It has no reading of one whose body is absent or damaged. */
  async #readBodies<T extends object>(
    entries: Entry[],
    task: (page: PackedPage, entry: Entry) => Promise<PageReading<T>>,
  ): Promise<Map<Entry, T>> {
    const { dropParams } = this.status.options;
    const read = memberReader(this.source, entries);
    const readings = new Map<Entry, T>();
    const readBody = async (entry: Entry): Promise<void> => {
      const place = entry.result?.warc;
      if (!place) return;
      const member = await read(place);
      const reading = member && (await task({ url: entry.request.url, member, dropParams }, entry));
      if (reading && !('isDamaged' in reading)) readings.set(entry, reading);
      else this.damaged.add(place.blob);
    };
    await pMap(entries, readBody, { concurrency: POOL_CONCURRENCY });
    return readings;
  }
}
