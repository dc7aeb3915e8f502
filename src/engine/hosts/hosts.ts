import pMap from 'p-map';
import type { Counts } from '../../model/counts.js';
import { count } from '../../model/counts.js';
import { LIMITS } from '../../model/limits.js';
import type { SeedOrigin } from '../../model/seeds.js';
import { hostOf } from '../../model/url.js';
import type { HostRow } from '../../storage/host-rows.js';
import { hostKey, seedKey } from '../../storage/keys.js';
import type { Head } from '../../storage/lines.js';
import type { Table } from '../../storage/ports.js';
import type { CrawlRow } from '../../storage/rows.js';
import type { UrlLine } from '../commit/settle.js';
import type { Context } from '../context.js';
import { Host } from './host.js';
import { Sessions } from './sessions.js';
import { slotIn, spreadOf } from './spread.js';

/** The hosts that a turn has work for. Their changes are saved with the next segment. */
export class Hosts {
  readonly sessions: Sessions;
  /** Some change must not wait for the next page, such as the start of an outage. */
  isUrgent = false;
  readonly #hosts = new Map<string, Host>();
  readonly #changed = new Set<Host>();
  /** Hosts that are in use beside their queue, such as for a rendered page's script, and how often. */
  readonly #borrowed: Counts = {};
  /** Those whose first record is yet to come. */
  readonly #uncounted = new WeakSet<Host>();
  #newHosts = 0;
  #loading: Promise<unknown> = Promise.resolve();
  #loads = 0;

  /** `diedAt`: the lane's last worker may have sent requests until then that no row tells of. */
  constructor(
    private readonly context: Context,
    private readonly diedAt?: number,
  ) {
    this.sessions = new Sessions(context);
  }

  find(name: string): Host | undefined {
    return this.#hosts.get(name);
  }

  get(name: string): Host {
    const host = this.#hosts.get(name);
    if (!host) throw new Error(`The host ${name} is not loaded`);
    return host;
  }

  async load(names: string[]): Promise<void> {
    const missing = [...new Set(names)].filter((name) => !this.#hosts.has(name));
    if (missing.length === 0) return;
    this.#loads++;
    const loaded = this.#loading.then(() => this.#load(missing.filter((name) => !this.#hosts.has(name))));
    this.#loading = loaded.catch(() => {});
    await loaded.finally(() => this.#loads--);
  }

  /** Keeps a host loaded, until the function that this returns is called. */
  borrow(name: string): () => void {
    count(this.#borrowed, name);
    return () => count(this.#borrowed, name, -1);
  }

  /** Forgets the hosts that are not needed and have nothing to save. */
  unload(needed: Set<string>): void {
    if (this.#loads > 0) return;
    const { size } = this.#hosts;
    for (const [name, host] of this.#hosts) {
      const isInUse = needed.has(name) || Object.hasOwn(this.#borrowed, name) || this.#changed.has(host);
      if (!isInUse) this.#hosts.delete(name);
    }
    if (this.#hosts.size < size)
      this.sessions.keepOnly(new Set(Array.from(this.#hosts.values(), ({ session }) => session)));
  }

  touch(host: Host): void {
    this.#changed.add(host);
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  count(line: UrlLine): void {
    const host = this.get(hostOf(line.request.url));
    host.count(line);
    if (this.#uncounted.delete(host)) this.#newHosts++;
    this.touch(host);
  }

  /** The head of the next segment. Its hosts stay loaded until `committed` is called with it. */
  takeChanges(): Head {
    const jobs: Head['jobs'] = [];
    const head: Head = { hosts: {}, newHosts: this.#newHosts, jobs };
    for (const host of this.#changed) {
      if (host.needsCheck && !host.hasCheck) jobs.push({ host: host.name, job: { kind: 'check' } });
      host.hasCheck ||= host.needsCheck;
      if (host.isStoredAsLasting && !host.isTroubledForLong) {
        jobs.push({ host: '', job: { kind: 'unpark', host: host.name } });
        host.isStoredAsLasting = false;
      }
      head.hosts[host.name] = host.save();
      count(this.#borrowed, host.name);
    }
    this.#changed.clear();
    this.#newHosts = 0;
    this.isUrgent = false;
    return head;
  }

  /** Only from now on may a host's work be parked: a worker that takes over will know to bring it back. */
  committed(head: Head): void {
    for (const [name, { health }] of Object.entries(head.hosts)) {
      const host = this.get(name);
      if (health?.trouble?.isLasting && host.isTroubledForLong) host.isStoredAsLasting = true;
      count(this.#borrowed, name, -1);
    }
  }

  async #load(names: string[]): Promise<void> {
    const { table, crawl, lane, earlier } = this.context;
    const slots = names.map((name) => slotIn(crawl, lane, name));
    const helped = names.filter((_, i) => slots[i] !== 0);
    // An earlier run may have spread a host that now has a page limit of its own.
    const isShared = crawl.lanes > 1 && crawl.run > 0 && crawl.settings.maxPagesPerHost !== undefined;
    const [rows, homes, seeds, allPages, earlierPages] = await Promise.all([
      table.get<HostRow>(names.map((name, i) => hostKey(crawl.id, name, slots[i]))),
      table.get<HostRow>(helped.map((name) => hostKey(crawl.id, name))),
      table.get<SeedOrigin>(names.flatMap((name) => ['http', 'https'].map((s) => seedKey(crawl.id, `${s}://${name}`)))),
      isShared ? pagesByHost(table, crawl, names) : undefined,
      earlier?.store.table.get<HostRow>(names.map((name) => hostKey(earlier.id, name))),
      this.sessions.load(names),
    ]);
    const loadOne = async (name: string, i: number): Promise<void> => {
      const saved = rows[i]?.value;
      const host = new Host(this.context, name, {
        session: this.sessions.of(name),
        seeds: seeds.slice(2 * i, 2 * i + 2).flatMap((row) => row?.value ?? []),
        saved,
        home: homes[helped.indexOf(name)]?.value,
        pagesElsewhere: allPages ? (allPages[name] ?? 0) - (saved?.counts.fetched ?? 0) : 0,
        hadPages: Boolean(earlierPages?.[i]?.value.counts.fetched),
      });
      await host.load();
      if (host.slot === 0 && Object.keys(host.counts).length === 0) this.#uncounted.add(host);
      if (this.diedAt !== undefined) host.pace.holdUntil(this.diedAt + Math.min(host.gapMs, LIMITS.delayMs));
      this.#hosts.set(name, host);
    };
    await pMap(names, loadOne, { concurrency: 16 });
  }
}

/** The fetched pages of some hosts, over all the lanes that they are spread over. */
export async function pagesByHost(table: Table, crawl: CrawlRow, hosts: string[]): Promise<Counts> {
  const slots = crawl.run > 0 ? crawl.lanes : spreadOf(crawl);
  const keys = hosts.flatMap((host) => Array.from({ length: slots }, (_, slot) => hostKey(crawl.id, host, slot)));
  const pages: Counts = {};
  for (const [i, row] of (await table.get<HostRow>(keys)).entries()) {
    count(pages, hosts[Math.floor(i / slots)] ?? '', row?.value.counts.fetched ?? 0);
  }
  return pages;
}
