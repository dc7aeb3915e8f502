import type { Counts } from '../../model/counts.js';
import { count } from '../../model/counts.js';
import type { Grant } from '../../storage/rows.js';
import type { Context } from '../context.js';
import type { Frontier } from '../frontier/frontier.js';
import type { Group } from '../frontier/host-queue.js';
import type { Host } from '../hosts/host.js';
import type { Hosts } from '../hosts/hosts.js';
import type { Lease } from './lease.js';

/** Of a process's connections, this share is kept from slow hosts while another host could use it. */
const RESERVE = 0.2;

/** Which work a turn may start, by its grant and by the process's own limit. */
export class Allowance {
  /** Requests under way, or being read. */
  active = 0;
  #grant: Grant;
  /** Quota that is stored, or held by a request that may yet be. */
  readonly #spent: Counts;
  #requests: number;
  /** The count of requests when links that were put off were last followed for want of other work. */
  #unfoldedAt = -1;

  constructor(
    private readonly context: Context,
    private readonly lease: Lease,
    private readonly frontier: Frontier,
    private readonly hosts: Hosts,
    grant: Grant,
  ) {
    this.#grant = grant;
    this.#spent = { ...lease.lane.used };
    this.#requests = lease.lane.tally.requests;
  }

  renew(grant: Grant): void {
    this.#grant = grant;
  }

  get isFull(): boolean {
    return this.active >= this.context.crawl.settings.concurrency;
  }

  get hasRequestsLeft(): boolean {
    return this.#requests < this.#grant.requestLimit;
  }

  /** Whether some work waits for nothing but a larger quota. */
  get wantsQuota(): boolean {
    return [...this.frontier.queues.values()].some((queue) => queue.firstGroup((group) => !this.#hasQuota(group)));
  }

  readonly allows = (group: Group): boolean => {
    const { isPages, depth, queue } = group;
    if (isPages && depth > this.#grant.depthLimit) return false;
    if (isPages && queue.host === '' && !this.#needsMoreUrls(group)) return false;
    // A host's own page limit goes to its shallowest pages too, at the same price: one level of look-ahead.
    if (isPages && this.context.crawl.settings.maxPagesPerHost !== undefined && depth > queue.openDepth + 1)
      return false;
    return this.#hasQuota(group);
  };

  /** The last connections go to hosts that are quick or have none yet, so that slow hosts cannot take them all. */
  hasRoomFor(host: Host): boolean {
    const { concurrency } = this.context.crawl.settings;
    if (this.active < concurrency - Math.floor(concurrency * RESERVE)) return true;
    if (host.speed === 'quick' || (host.speed === 'unknown' && host.open === 0)) return true;
    for (const name of this.frontier.queues.keys()) {
      const other = this.hosts.find(name);
      if (other && other !== host && other.speed !== 'slow' && !other.needsCheck) return false;
    }
    return true;
  }

  /** Takes, or with -1 gives back, what a task may use up. */
  spend({ depth, needsQuota }: Group, { pages = 0, requests = 0 }): void {
    if (needsQuota) count(this.#spent, depth, pages);
    this.#requests += requests;
  }

  noteJob({ isPages }: Group): void {
    if (isPages) this.#unfoldedAt = this.#requests;
  }

  #hasQuota({ needsQuota, depth }: Group): boolean {
    const { quota } = this.#grant;
    return !quota || !needsQuota || (this.#spent[depth] ?? 0) < (quota[depth] ?? 0);
  }

  /** Seeds and links that were put off are taken in while the run can use more, or when their level has run dry. */
  #needsMoreUrls({ depth, queue }: Group): boolean {
    if (Object.keys(queue.started).length > 0) return false;
    if (this.lease.lane.tally.found < this.#grant.foundLimit) return true;
    if (this.#unfoldedAt === this.#requests) return false;
    const isAsShallow = (group: Group): boolean => group.isPages && group.depth <= depth;
    return ![...this.frontier.queues.values()].some((other) => other !== queue && other.firstGroup(isAsShallow));
  }
}
