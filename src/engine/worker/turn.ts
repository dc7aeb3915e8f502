import { LeaseLost } from '../../model/errors.js';
import { FORMAT } from '../../model/version.js';
import { Rules } from '../../policy/rules.js';
import { findCrawl } from '../../storage/crawls.js';
import { frontierPartition } from '../../storage/keys.js';
import type { Segment } from '../../storage/lines.js';
import type { Ports, TurnMessage } from '../../storage/ports.js';
import type { CrawlRow, Grant } from '../../storage/rows.js';
import { Alarm } from '../alarm.js';
import { Outbox } from '../commit/outbox.js';
import type { Context, Memory } from '../context.js';
import { Frontier } from '../frontier/frontier.js';
import { mayReadAhead } from '../frontier/read-ahead.js';
import { Hosts } from '../hosts/hosts.js';
import { spreadOf } from '../hosts/spread.js';
import { EarlierCrawl } from '../recrawl/earlier-crawl.js';
import { deadlineOf, handlersAreBroken, lookAheadOf } from '../run-limits.js';
import type { Timing } from '../timing.js';
import type { Web } from '../web.js';
import type { TurnParts } from './dispatcher.js';
import { Dispatcher } from './dispatcher.js';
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
  /** The turn can start nothing more under its grant, so a tick may have more to give. */
  onIdle?(): void;
  /** Is handed a function that makes the turn read its grant now, and not at the next poll. */
  onStart?(nudge: () => void): void;
}

/** Works a lane for one turn. Returns `false` if the message was stale, or another worker has taken over. */
export async function takeTurn(ports: Ports, message: TurnMessage, worker: Worker): Promise<boolean> {
  const crawl = (await findCrawl(ports.table, message.crawl))?.value;
  const grant = crawl?.grants[message.lane];
  if (!crawl || grant?.turn !== message.turn) return false;
  const { web, memory } = await worker.equip(crawl);
  const { since } = crawl;
  const earlier = since?.isGone
    ? new EarlierCrawl(ports, crawl.id)
    : since && new EarlierCrawl(ports.earlierStore ?? ports, since.id);
  if (!crawl.ended && !crawl.wanted) await earlier?.crawl();
  const context: Context = {
    ...ports,
    crawl,
    lane: message.lane,
    rules: new Rules(crawl.settings),
    memory,
    web,
    earlier,
  };
  const lease = await Lease.take(context, message.turn, worker.timing.leaseMs);
  if (!lease) return false;
  try {
    await lease.release(await new Turn(context, lease, grant, worker).run());
    return true;
  } catch (error) {
    // If this fails too, the lease runs out by itself.
    await lease.abandon(error).catch(() => {});
    if (error instanceof LeaseLost) return false;
    throw error;
  }
}

type Duty = 'refresh' | 'commit' | 'poll' | 'renew';

/** Keeps four things going at once: the frontier, requests, commits, and the lease. */
class Turn {
  readonly #parts: TurnParts;
  readonly #alarm: Alarm;
  readonly #running = new Set<Promise<void>>();
  readonly #busy = new Set<Duty>();
  readonly #startsUntil: number;
  /** Absent until the last worker's segment is replayed. */
  #dispatcher?: Dispatcher;
  #grant: Grant;
  #pollAt: number;
  /** When a host that has to wait will be due. */
  #dueAt = Infinity;
  #isRecalled = false;
  #failure?: { error: unknown };

  constructor(
    context: Context,
    lease: Lease,
    grant: Grant,
    private readonly worker: Worker,
  ) {
    const now = context.clock.now();
    const hosts = new Hosts(context, lease.isTakeover ? now : undefined);
    const frontier = new Frontier(context, hosts);
    this.#parts = { context, lease, hosts, frontier, outbox: new Outbox(context, lease, hosts, worker.timing) };
    this.#alarm = new Alarm(context.clock);
    this.#startsUntil = Math.min(now + worker.timing.turnMs, deadlineOf(context.crawl));
    this.#pollAt = now + worker.timing.pollMs;
    this.#grant = grant;
    frontier.lookAgain(grant);
    this.#obey(context.crawl);
  }

  /** Returns the time before which another turn would find nothing to do, if it knows one. */
  async run(): Promise<number | undefined> {
    const { context, lease } = this.#parts;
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
    const replayed = this.#parts.lease.isTakeover && (await this.#parts.outbox.replay());
    if (replayed) await this.worker.onCommit?.(replayed);
    this.#dispatcher = new Dispatcher(this.#parts, this.#grant, (work) => this.#spawn(work), this.#alarm.ring);
  }

  /** Starts what can start. Returns when to look again, or `undefined` if the turn is over. */
  #step(dispatcher: Dispatcher, now: number): number | undefined {
    const { lease, frontier, outbox, hosts } = this.#parts;
    const { allowance } = dispatcher;
    const isOpen = this.#isOpen(now);
    const singly = lease.lane.isolation !== undefined;
    const isQuiet = allowance.active === 0 && outbox.isEmpty && !this.#busy.has('commit');
    const mayStart = isOpen && (!singly || isQuiet);
    this.#dueAt = mayStart ? dispatcher.dispatch(now, singly) : Infinity;
    const isStarved = this.#isStarved(dispatcher) && !(isOpen && !singly && this.#readAhead());
    if (!this.#busy.has('refresh') && frontier.needsRefresh(now, isOpen))
      this.#do('refresh', () => this.#refresh(isOpen));

    const isWaiting = this.#dueAt - now <= this.worker.timing.idleMs;
    const isDry = allowance.active === 0 && !this.#busy.has('refresh') && !isWaiting;
    const closeAt = isDry || singly || hosts.isUrgent ? now : this.#closeAt(dispatcher, now, isStarved);
    const hasNews = hosts.isUrgent || (isDry && hosts.hasChanges);
    if (outbox.isEmpty ? hasNews : closeAt <= now) this.#do('commit', () => this.#commit());

    if (isDry && this.#running.size === 0) return undefined;
    const retryAt = isOpen && !this.#busy.has('refresh') ? frontier.retryAt : Infinity;
    return Math.min(this.#dueAt, retryAt, outbox.isEmpty || this.#busy.has('commit') ? Infinity : closeAt);
  }

  #isOpen(now: number): boolean {
    const { context, lease } = this.#parts;
    if (this.#isRecalled || this.worker.leave?.aborted || now >= this.#startsUntil) return false;
    return !handlersAreBroken(context.crawl, [lease.lane], this.#grant.hasItems);
  }

  /** Whether some host has nothing to start, and waits for the links in the outbox. One in doubt waits for its check. */
  #isStarved({ allowance }: Dispatcher): boolean {
    const { outbox, hosts } = this.#parts;
    for (const queue of outbox.queues) {
      if (!queue.firstGroup(allowance.allows) && !hosts.find(queue.host)?.isChecking) return true;
    }
    return false;
  }

  /** Returns whether that makes a commit needless for now. */
  #readAhead(): boolean {
    const { context, lease, frontier, outbox } = this.#parts;
    const hasRoom = lease.lane.tally.found < this.#grant.foundLimit;
    const pages = hasRoom && mayReadAhead(context.crawl) && outbox.takeForReadingAhead();
    if (pages) frontier.readAhead(pages);
    return Boolean(pages);
  }

  #closeAt({ budget }: Dispatcher, now: number, isStarved: boolean): number {
    const { outbox } = this.#parts;
    const { segmentMs, lingerMs } = this.worker.timing;
    if (outbox.isFull || budget.isSpent) return now;
    if (this.#busy.has('commit')) return Infinity;
    return outbox.openedAt + (isStarved ? lingerMs : segmentMs);
  }

  #idleUntil(now: number): number | undefined {
    if (!this.#isOpen(now) || this.#dueAt === Infinity || this.#dispatcher?.allowance.wantsQuota) return undefined;
    return Math.min(this.#dueAt, this.#parts.frontier.retryAt);
  }

  async #refresh(isOpen: boolean): Promise<void> {
    const { frontier, context } = this.#parts;
    const hasShrunk = await frontier.refresh(isOpen);
    if (hasShrunk && lookAheadOf(context.crawl) < Infinity) this.worker.onIdle?.();
  }

  async #commit(): Promise<void> {
    const { context, outbox, frontier } = this.#parts;
    const { segment, tasks, added } = await outbox.commit(this.#grant);
    frontier.finish(tasks, added);
    this.#alarm.ring();
    const own = frontierPartition(context.crawl.id, context.lane);
    if (added.chunks.some(({ pk }) => pk !== own)) this.worker.onWorkShared?.();
    await this.worker.onCommit?.(segment);
  }

  async #poll(): Promise<void> {
    const { context, hosts } = this.#parts;
    const { table, clock, crawl } = context;
    this.#pollAt = clock.now() + this.worker.timing.pollMs;
    const [row] = await Promise.all([findCrawl(table, crawl.id), spreadOf(crawl) > 1 && hosts.sessions.exchange()]);
    this.#obey(row?.value);
  }

  #obey(crawl: CrawlRow | undefined): void {
    const { context, frontier } = this.#parts;
    const grant = crawl?.grants[context.lane];
    if (!crawl || grant?.turn !== this.#grant.turn) throw new LeaseLost();
    if (grant.depthLimit > this.#grant.depthLimit || grant.news !== this.#grant.news) frontier.lookAgain(grant);
    this.#grant = grant;
    this.#dispatcher?.allowance.renew(grant);
    // A turn that was handed out in format 1 is only there to finish its last segment.
    if (crawl.wanted || crawl.ended || crawl.run !== grant.run || crawl.format < FORMAT) {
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
