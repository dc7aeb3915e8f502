import { setMaxListeners } from 'node:events';
import { ByteBudget } from '../../http/budget.js';
import { LIMITS } from '../../model/limits.js';
import { queuedUrlOf } from '../../model/queued-url.js';
import { hostOf } from '../../model/url.js';
import { sitemapsIn } from '../../policy/sitemaps.js';
import { isNewPage } from '../../storage/lines.js';
import type { Grant, UrlRow } from '../../storage/rows.js';
import { countedOf } from '../../storage/rows.js';
import type { Outbox } from '../commit/outbox.js';
import type { Context } from '../context.js';
import type { Frontier } from '../frontier/frontier.js';
import type { HostQueue, Task } from '../frontier/host-queue.js';
import { CHECKS } from '../frontier/host-queue.js';
import { workFor } from '../frontier/queues.js';
import { Errands } from '../hosts/errands.js';
import type { Host, HostStep } from '../hosts/host.js';
import type { Hosts } from '../hosts/hosts.js';
import { HostRequests } from '../hosts/requests.js';
import { compared, unreached } from '../recrawl/compare.js';
import { isAnsweredFromCopy } from '../recrawl/reuse.js';
import { Allowance } from './allowance.js';
import { Attempt, newResult } from './attempt.js';
import { CRASH, isToBlame, naming } from './crash-isolation.js';
import type { Lease } from './lease.js';

/** The parts of a turn. */
export interface TurnParts {
  context: Context;
  lease: Lease;
  hosts: Hosts;
  frontier: Frontier;
  outbox: Outbox;
}

/** Starts whatever the grant, the hosts and the process's own limits allow. */
export class Dispatcher {
  readonly allowance: Allowance;
  readonly budget: ByteBudget;
  readonly #requests: HostRequests;
  readonly #errands: Errands;
  readonly #aborter = new AbortController();

  /** `spawn` runs work in the background of the turn, and `ring` has the turn call `dispatch` again. */
  constructor(
    private readonly parts: TurnParts,
    grant: Grant,
    private readonly spawn: (work: Promise<void>) => void,
    ring: () => void,
  ) {
    const { context, lease, hosts, frontier } = parts;
    this.allowance = new Allowance(context, lease, frontier, hosts, grant);
    this.budget = new ByteBudget(LIMITS.bodyBudgetBytes, ring);
    this.#requests = new HostRequests(context, lease, hosts, this.budget, (host, spoiled) => {
      const queue = frontier.queues.get(host.name);
      if (queue) queue.restUntil = 0;
      for (const id of spoiled) this.#spoil(id);
      ring();
    });
    this.#errands = new Errands(context, lease, hosts, this.#requests);
    setMaxListeners(0, this.#aborter.signal);
  }

  /** Breaks off the requests in flight. */
  abort(): void {
    this.#aborter.abort();
  }

  /** Starts one task of each host in turn, until nothing more can start, or only one. Returns when a host is due next. */
  dispatch(now: number, onlyOne: boolean): number {
    const { frontier, outbox, hosts } = this.parts;
    for (;;) {
      let dueAt = Infinity;
      let hasStarted = false;
      for (const queue of frontier.queues.values()) {
        if (this.allowance.isFull || outbox.isFull) return dueAt;
        const host = hosts.find(queue.host);
        if (host?.isParked) frontier.park(queue);
        if (queue.restUntil <= now && this.#serve(queue, host, now)) hasStarted = true;
        else if (queue.restUntil > now) dueAt = Math.min(dueAt, queue.restUntil);
        if (hasStarted && onlyOne) return dueAt;
      }
      if (!hasStarted) return dueAt;
    }
  }

  /** Returns whether it has started something for the host. */
  #serve(queue: HostQueue, host: Host | undefined, now: number): boolean {
    const { allowance } = this;
    const group = queue.firstGroup(allowance.allows);
    const task = group && this.parts.frontier.next(group);
    const url = task?.url?.value;
    const errand = host?.errand(now, group !== undefined && group.name !== CHECKS);
    const step = errand ?? (host && task && url && this.#stepFor(host, task, url, now));

    switch (step?.act) {
      case 'wait':
        if (step.until < Infinity) queue.restUntil = step.until;
        return false;
      case 'robots':
      case 'check':
      case 'login':
        if (!host || !allowance.hasRequestsLeft) return false;
        this.#run(this.#errands.run(host, step, this.#aborter.signal));
        return true;
      case 'fetch':
        if (!host || !allowance.hasRequestsLeft || !allowance.hasRoomFor(host)) return false;
    }
    if (task) this.#start(task, host, step, now);
    return task !== undefined;
  }

  #start(task: Task, host: Host | undefined, step: HostStep | undefined, now: number): void {
    const { frontier, outbox, hosts } = this.parts;
    const url = task.url?.value;
    frontier.start(task, now);
    if (task.job) {
      if (host) {
        host.hasCheck = false;
        hosts.touch(host);
      }
      this.allowance.noteJob(task.group);
      outbox.add({ task, line: { kind: 'job', job: task.job } });
    } else if (url) {
      const isFetch = host && step?.act === 'fetch';
      this.#run(isFetch ? this.#fetch(task, url, host, step.isStored) : this.#settle(task, url, step, now));
    }
  }

  #stepFor(host: Host, task: Task, url: UrlRow, now: number): HostStep {
    const { context, lease } = this.parts;
    // A resume may have narrowed the rules since the request was stored.
    const refusal = context.crawl.run > 0 ? context.rules.refusalOf(url) : undefined;
    if (refusal) return { act: 'refuse', failure: { ...refusal, skipped: true } };
    if (isToBlame(lease.lane, task.id)) return { act: 'refuse', failure: CRASH };
    const isStored = isAnsweredFromCopy(context, url, task.earlier);
    return host.stepFor(url, now, { addsPage: task.group.needsQuota, isStored });
  }

  #run(work: Promise<void>): void {
    this.allowance.active++;
    this.spawn(work.finally(() => this.allowance.active--));
  }

  /** Work on a URL that takes no request. */
  async #settle(task: Task, url: UrlRow, step: HostStep | undefined, now: number): Promise<void> {
    const { context, hosts, outbox } = this.parts;
    const about = { request: queuedUrlOf(url), was: countedOf(url) };
    const work = workFor(url);
    if (step?.act === 'move') return outbox.add({ task, line: { kind: 'move', ...about } });
    if (work === 'reset') {
      return outbox.add({ task, line: { kind: 'reset', ...about, requested: false, retracts: !url.lastAttempt } });
    }
    if (work === 'expand' && url.record)
      return outbox.add({ task, line: { kind: 'expansion', ...about, record: url.record } });

    const line = newResult(task, url, now, step?.act === 'refuse' ? step.failure : undefined);
    if (step?.act === 'note') line.sitemaps = sitemapsIn(hosts.get(hostOf(url.url)).origin(url.url).robots, url);
    const isUnreached = work === 'keep' || work === 'remove';
    const draft = isUnreached
      ? unreached(line, work, await context.earlier?.copyOf(task.earlier))
      : await compared(context, { line }, task.earlier);
    outbox.add({ task, ...draft });
  }

  async #fetch(task: Task, url: UrlRow, host: Host, isStored: boolean): Promise<void> {
    const { context, lease, hosts, outbox } = this.parts;
    const pages = task.group.needsQuota ? 1 : 0;
    this.allowance.spend(task.group, { pages, requests: 1 });
    host.reservePages(pages);
    if (!isStored) host.pace.reserve();
    hosts.touch(host);
    if (lease.lane.isolation) await lease.update(naming(task.id));

    const access = this.#requests.accessTo(host, this.#aborter.signal);
    const draft = await new Attempt(context, this.#requests, task, url, host, access).run(isStored);
    if (!draft?.line.requested) this.allowance.spend(task.group, { requests: -1 });
    const giveBackPage = (): void => {
      this.allowance.spend(task.group, { pages: -pages });
      host.reservePages(-pages);
    };
    if (!draft || !isNewPage(draft.line)) giveBackPage();
    else task.onSpoiled = giveBackPage;
    if (draft) outbox.add({ task, ...draft, share: access.share });
    else access.share.release();
  }

  #spoil(id: string): void {
    const task = this.parts.frontier.taskOf(id);
    if (task?.stage === 'started') task.isSpoiled = true;
    else this.parts.outbox.spoil(id);
  }
}
