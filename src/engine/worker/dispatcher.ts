import { setMaxListeners } from 'node:events';
import type { Access } from '../../http/access.js';
import { ByteBudget } from '../../http/budget.js';
import { type Counts, count } from '../../model/counts.js';
import { LIMITS } from '../../model/limits.js';
import { queuedUrlOf } from '../../model/queued-url.js';
import { sitemapsIn } from '../../policy/sitemaps.js';
import { type Grant, standingOf, type UrlRow } from '../../storage/rows.js';
import { isNewPage } from '../commit/ledger.js';
import type { Outbox } from '../commit/outbox.js';
import type { Context } from '../context.js';
import type { Backlog } from '../frontier/backlog.js';
import type { Group, HostQueue, Task } from '../frontier/host-queue.js';
import type { Loader } from '../frontier/loader.js';
import { needsFetch } from '../frontier/work.js';
import type { Host } from '../hosts/host.js';
import type { Hosts } from '../hosts/hosts.js';
import type { Origin } from '../hosts/origin.js';
import type { Web } from '../web.js';
import { attempt, unrequested } from './attempt.js';
import { CRASH, isToBlame, naming } from './crash-isolation.js';
import type { Lease } from './lease.js';

/** The parts of a turn that the dispatcher works with. */
export interface Workshop {
  context: Context;
  web: Web;
  lease: Lease;
  hosts: Hosts;
  backlog: Backlog;
  loader: Loader;
  outbox: Outbox;
  /** Runs work in the background of the turn. */
  spawn(work: Promise<void>): void;
  ring(): void;
}

/** Starts whatever the grant, the hosts and the process's own limits allow. */
export class Dispatcher {
  /** Requests under way, or being read. */
  active = 0;
  /** When a host that had to wait will be due. */
  dueAt = Infinity;
  readonly budget: ByteBudget;
  readonly #aborter = new AbortController();
  /** Quota that is stored, or held by a request that may yet be. */
  readonly #spent: Counts;
  #requests: number;

  constructor(
    private readonly shop: Workshop,
    public grant: Grant,
  ) {
    this.#spent = { ...shop.lease.lane.used };
    this.#requests = shop.lease.lane.tally.requests;
    this.budget = new ByteBudget(LIMITS.bodyBudgetBytes, shop.ring);
    setMaxListeners(0, this.#aborter.signal);
  }

  /** Breaks off the requests in flight. */
  abort(): void {
    this.#aborter.abort();
  }

  /** Whether a host has nothing left that it may start. */
  isStarved(queue: HostQueue): boolean {
    return queue.firstGroup(this.#allows) === undefined;
  }

  /** Whether some work waits for nothing but a larger quota. */
  get wantsQuota(): boolean {
    const queues = [...this.shop.backlog.queues.values()];
    return queues.some((queue) => queue.firstGroup((group) => !this.#hasQuota(group)));
  }

  /** One task of each host in turn, until nothing more can start. `singly` starts one at most. */
  dispatch(now: number, singly: boolean): void {
    const { backlog, outbox, context } = this.shop;
    const { concurrency } = context.crawl.settings;
    for (let started = true; started; ) {
      started = false;
      this.dueAt = Infinity;
      for (const queue of backlog.queues.values()) {
        if (this.active >= concurrency || outbox.isFull || this.#requests >= this.grant.requestLimit) return;
        if (queue.restUntil <= now && this.#serve(queue, now)) started = true;
        else if (queue.restUntil > now) this.dueAt = Math.min(this.dueAt, queue.restUntil);
        if (started && singly) return;
      }
    }
  }

  #hasQuota({ needsQuota, depth }: Group): boolean {
    const { quota } = this.grant;
    return !quota || !needsQuota || (this.#spent[depth] ?? 0) < (quota[depth] ?? 0);
  }

  readonly #allows = (group: Group): boolean => {
    if (group.isFrontier && group.depth > this.grant.depthLimit) return false;
    // A host's own page limit goes to its shallowest pages too, at the same price: one level of look-ahead.
    const isLimited = this.shop.context.crawl.settings.maxPagesPerHost !== undefined;
    if (group.isFrontier && isLimited && group.depth > group.queue.openDepth + 1) return false;
    return this.#hasQuota(group);
  };

  #serve(queue: HostQueue, now: number): boolean {
    const { backlog, loader, hosts, outbox, lease } = this.shop;
    const group = queue.firstGroup(this.#allows);
    if (group) loader.feed(group);
    const task = group?.tasks[0];
    if (task?.stage !== 'ready') return false;

    const base = { work: task.row.sk, level: task.group.depth };
    const { job } = task.row.value;
    const url = task.url?.value;
    if (!url || !needsFetch(url)) {
      backlog.start(task, now);
      if (job) outbox.add({ task, line: { ...base, kind: 'job', job } });
      else if (url?.record) {
        outbox.add({
          task,
          line: { ...base, kind: 'expansion', lead: queuedUrlOf(url), was: standingOf(url), record: url.record },
        });
      }
      return true;
    }

    const host = hosts.get(queue.host);
    const failure = task.refusal ?? (isToBlame(lease.lane, task.id) ? CRASH : undefined);
    const step = failure ? ({ act: 'refuse', failure } as const) : host.stepFor(url, task.group.needsQuota, now);
    if (step.act === 'wait') {
      if (step.until < Infinity) queue.restUntil = step.until;
      return false;
    }
    if (step.act === 'check') {
      this.#run(this.#check(host, step.origin, now));
      return true;
    }
    backlog.start(task, now);
    if (step.act === 'fetch') this.#run(this.#fetch(task, url, host, now));
    else if (step.act === 'refuse') outbox.add({ task, line: unrequested(task, url, now, step.failure) });
    else
      outbox.add({
        task,
        line: { ...unrequested(task, url, now), sitemaps: sitemapsIn(host.origin(url.url).robots, url) },
      });
    return true;
  }

  #run(work: Promise<void>): void {
    this.active++;
    this.shop.spawn(work.finally(() => this.active--));
  }

  #access({ seeds, cookies }: Host): Access {
    return { signal: this.#aborter.signal, seeds, cookies, share: this.budget.open() };
  }

  async #check(host: Host, origin: Origin, now: number): Promise<void> {
    const { web, hosts, context } = this.shop;
    const access = this.#access(host);
    origin.isChecking = true;
    host.pace.start(now, context.crawl.settings.delayMs);
    const answer = await web.robots(origin.url, access);
    if (!access.signal.aborted) await origin.checked(answer, context.clock.now());
    access.share.release();
    host.pace.end();
    origin.isChecking = false;
    hosts.touch(host);
  }

  async #fetch(task: Task, url: UrlRow, host: Host, now: number): Promise<void> {
    const { context, web, lease, hosts, outbox, ring } = this.shop;
    const reserve = (pages: number): void => {
      if (!task.group.needsQuota) return;
      count(this.#spent, task.group.depth, pages);
      host.pages += pages;
    };
    reserve(1);
    this.#requests++;
    host.pace.start(now, host.gapMs);
    hosts.touch(host);
    if (lease.lane.inquest) {
      await lease.update(naming(task.id));
      host.pace.holdUntil(context.clock.now() + host.gapMs);
    }
    const access = this.#access(host);
    const onAnswer = (): void => {
      host.pace.end();
      ring();
    };
    const outcome = await attempt(context, web, { task, url, host, access, onAnswer });
    if (!outcome || !isNewPage(outcome.line)) reserve(-1);
    if (outcome) outbox.add({ task, ...outcome, share: access.share });
    else access.share.release();
  }
}
