import { LeaseLost } from '../../model/errors.js';
import { Rules } from '../../policy/rules.js';
import { findCrawl } from '../../storage/crawls.js';
import type { Ports, TurnMessage } from '../../storage/ports.js';
import type { CrawlRow, Grant } from '../../storage/rows.js';
import type { Segment } from '../../storage/segment.js';
import { Alarm } from '../alarm.js';
import { Outbox } from '../commit/outbox.js';
import type { Context, Memory } from '../context.js';
import { Backlog } from '../frontier/backlog.js';
import { Loader } from '../frontier/loader.js';
import { vetClaimed } from '../frontier/vet.js';
import { Hosts } from '../hosts/hosts.js';
import type { Timing } from '../timing.js';
import type { Web } from '../web.js';
import { Dispatcher, type Workshop } from './dispatcher.js';
import { Lease } from './lease.js';

export interface Worker {
  timing: Timing;
  /** Once it is aborted, the turn starts no more requests. */
  leave?: AbortSignal;
  /** What this process keeps for a crawl between turns. */
  equip(crawl: CrawlRow): Promise<{ web: Web; memory: Memory }>;
  /** The next segment waits for it, so a slow listener slows the crawl. */
  onCommit?(segment: Segment): void | Promise<void>;
  /** Another lane has new work, which only a tick can tell it of. */
  onWorkShared?(): void;
  /** Is handed a function that makes the turn read its grant now, and not at the next poll. */
  onStart?(nudge: () => void): void;
}

/** Works a lane for one turn. Returns `false` if the message was stale, or another worker has taken over. */
export async function takeTurn(ports: Ports, message: TurnMessage, worker: Worker): Promise<boolean> {
  const crawl = (await findCrawl(ports.table, message.crawl))?.value;
  const grant = crawl?.grants[message.lane];
  if (!crawl || grant?.turn !== message.turn) return false;
  const { web, memory } = await worker.equip(crawl);
  const context: Context = { ...ports, crawl, lane: message.lane, rules: new Rules(crawl.settings), memory };
  const lease = await Lease.take(context, message.turn, worker.timing.leaseMs);
  if (!lease) return false;
  try {
    await lease.release(await new Turn(context, web, lease, grant, worker).run());
    return true;
  } catch (error) {
    // If this fails too, the lease runs out by itself.
    await lease.abandon(error).catch(() => {});
    if (error instanceof LeaseLost) return false;
    throw error;
  }
}

type Duty = 'load' | 'commit' | 'poll' | 'renew';

/** Keeps four things going at once: loading rows, requests, commits, and the lease. */
class Turn {
  readonly #shop: Workshop;
  readonly #alarm: Alarm;
  readonly #running = new Set<Promise<void>>();
  readonly #busy = new Set<Duty>();
  readonly #startsUntil: number;
  /** Absent until the last worker's segment is replayed. */
  #dispatcher?: Dispatcher;
  #grant: Grant;
  #pollAt: number;
  #isRecalled = false;
  #failure?: { error: unknown };

  constructor(
    context: Context,
    web: Web,
    lease: Lease,
    grant: Grant,
    private readonly worker: Worker,
  ) {
    const now = context.clock.now();
    const hosts = new Hosts(context, lease.isTakeover ? now : undefined);
    const backlog = new Backlog();
    const loader = new Loader(context, backlog);
    const outbox = new Outbox(context, lease, hosts, worker.timing);
    this.#alarm = new Alarm(context.clock);
    const spawn = (work: Promise<void>): void => this.#spawn(work);
    this.#shop = { context, web, lease, hosts, backlog, loader, outbox, spawn, ring: this.#alarm.ring };
    this.#startsUntil = now + worker.timing.turnMs;
    this.#pollAt = now + worker.timing.pollMs;
    this.#grant = grant;
    loader.lookAgain(grant.depthLimit);
    this.#obey(context.crawl);
  }

  /** Returns the time before which another turn would find nothing to do, if it knows one. */
  async run(): Promise<number | undefined> {
    const { context, lease } = this.#shop;
    this.worker.onStart?.(() => {
      this.#pollAt = 0;
      this.#alarm.ring();
    });
    this.#do('commit', () => this.#open());
    while (!this.#failure) {
      const now = context.clock.now();
      if (now >= lease.renewAt) this.#do('renew', () => lease.update());
      if (now >= this.#pollAt) this.#do('poll', () => this.#poll());
      const wakeAt = this.#dispatcher ? this.#step(this.#dispatcher, now) : Infinity;
      if (wakeAt === undefined) return this.#idleUntil(now);
      const pollAt = this.#busy.has('poll') ? Infinity : this.#pollAt;
      await this.#alarm.sleep(Math.min(wakeAt, pollAt, this.#busy.has('renew') ? Infinity : lease.renewAt));
    }
    this.#dispatcher?.abort();
    await Promise.all(this.#running);
    throw this.#failure.error;
  }

  async #open(): Promise<void> {
    const replayed = this.#shop.lease.isTakeover && (await this.#shop.outbox.replay());
    if (replayed) await this.worker.onCommit?.(replayed);
    this.#dispatcher = new Dispatcher(this.#shop, this.#grant);
  }

  /** Starts what can start. Returns when to look again, or `undefined` if the turn is over. */
  #step(dispatcher: Dispatcher, now: number): number | undefined {
    const { lease, loader, backlog, outbox, hosts } = this.#shop;
    const isOpen = this.#isOpen(now);
    const singly = lease.lane.inquest !== undefined;
    const isQuiet = dispatcher.active === 0 && outbox.isEmpty && !this.#busy.has('commit');
    dispatcher.dueAt = Infinity;
    // Past the end of the lease another worker may be at the same hosts.
    if (isOpen && now < lease.until && (!singly || isQuiet)) dispatcher.dispatch(now, singly);
    if (isOpen && (backlog.claimed.length > 0 || loader.hasWork(now))) this.#do('load', () => this.#load());

    const dueAt = dispatcher.dueAt - now <= this.worker.timing.idleMs ? dispatcher.dueAt : Infinity;
    const isDry = dispatcher.active === 0 && !this.#busy.has('load') && dueAt === Infinity;
    const closeAt = isDry || singly ? now : this.#closeAt(dispatcher, now);
    if (outbox.isEmpty ? isDry && hosts.hasChanges : closeAt <= now) this.#do('commit', () => this.#commit());

    if (isDry && this.#running.size === 0) return undefined;
    const retryAt = isOpen && !this.#busy.has('load') ? loader.retryAt : Infinity;
    return Math.min(dispatcher.dueAt, retryAt, outbox.isEmpty || this.#busy.has('commit') ? Infinity : closeAt);
  }

  #isOpen(now: number): boolean {
    return !this.#isRecalled && !this.worker.leave?.aborted && now < this.#startsUntil;
  }

  #closeAt(dispatcher: Dispatcher, now: number): number {
    const { outbox } = this.#shop;
    const { segmentMs, lingerMs } = this.worker.timing;
    if (outbox.isFull || dispatcher.budget.isSpent) return now;
    if (this.#busy.has('commit')) return Infinity;
    for (const queue of outbox.queues) if (dispatcher.isStarved(queue)) return outbox.openedAt + lingerMs;
    return outbox.openedAt + segmentMs;
  }

  #idleUntil(now: number): number | undefined {
    const dispatcher = this.#dispatcher;
    if (!dispatcher || !this.#isOpen(now) || dispatcher.dueAt === Infinity || dispatcher.wantsQuota) return undefined;
    return Math.min(dispatcher.dueAt, this.#shop.loader.retryAt);
  }

  async #load(): Promise<void> {
    const { context, web, backlog, hosts, loader } = this.#shop;
    await loader.load();
    loader.offer(await vetClaimed(context, web, backlog, hosts));
  }

  async #commit(): Promise<void> {
    const { outbox, backlog, loader } = this.#shop;
    const { segment, tasks, work } = await outbox.commit();
    loader.offer([...tasks.flatMap((task) => backlog.release(task)), ...work]);
    this.#alarm.ring();
    await this.worker.onCommit?.(segment);
  }

  async #poll(): Promise<void> {
    const { table, clock, crawl } = this.#shop.context;
    this.#pollAt = clock.now() + this.worker.timing.pollMs;
    this.#obey((await findCrawl(table, crawl.id))?.value);
  }

  #obey(crawl: CrawlRow | undefined): void {
    const { context, loader } = this.#shop;
    const grant = crawl?.grants[context.lane];
    if (!crawl || grant?.turn !== this.#grant.turn) throw new LeaseLost();
    if (grant.depthLimit > this.#grant.depthLimit || grant.news !== this.#grant.news)
      loader.lookAgain(grant.depthLimit);
    this.#grant = grant;
    if (this.#dispatcher) this.#dispatcher.grant = grant;
    if (crawl.wanted || crawl.ended || crawl.run !== grant.run) {
      this.#isRecalled = true;
      this.#dispatcher?.abort();
    }
  }

  /** Starts a duty, unless one of its kind is under way. */
  #do(duty: Duty, work: () => Promise<void>): void {
    if (this.#busy.has(duty)) return;
    this.#busy.add(duty);
    this.#spawn(work().finally(() => this.#busy.delete(duty)));
  }

  #spawn(work: Promise<void>): void {
    const running: Promise<void> = work
      .catch((error: unknown) => {
        this.#failure ??= { error };
      })
      .then(() => {
        this.#running.delete(running);
        this.#alarm.ring();
      });
    this.#running.add(running);
  }
}
