import { RETRIES, rangeOf } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { Work } from '../../storage/rows.js';
import { type Group, HostQueue, type Task } from './host-queue.js';
import { parseWorkKey } from './work.js';

const MAX_HOSTS = 2048;
/** Tasks to keep waiting, shared between the hosts. */
const WINDOW = 4096;
const SMALLEST_BATCH = 4;
const LARGEST_BATCH = 256;
/** A host keeps its place at the front for this long, so that its connections are reused, and then goes to the back. */
const SERVE_MS = 1000;

/**
 * A bounded window on a lane's work, by host. It holds one task for a URL at a time, so a key that is in flight or
 * uncommitted is never started again. `Loader` fills it.
 */
export class Backlog {
  /** In the order in which they are served. */
  readonly queues = new Map<string, HostQueue>();
  /** Tasks whose URL rows are not read yet. */
  claimed: Task[] = [];
  /** A row was turned away for want of room for its host. */
  overflowed = false;
  readonly #tasks = new Map<string, Task>();

  get size(): number {
    return this.#tasks.size;
  }

  get roomForHosts(): number {
    return MAX_HOSTS - this.queues.size;
  }

  /** How many rows of a group to hold. */
  get batch(): number {
    return Math.max(SMALLEST_BATCH, Math.min(LARGEST_BATCH, Math.floor(WINDOW / (this.queues.size || 1))));
  }

  holds(task: Task): boolean {
    return this.#tasks.get(task.id) === task;
  }

  /** Takes a row, unless its group holds `room` already. Retries are always taken, since no cursor returns to them. */
  claim(row: Row<Work>, room: number = this.batch): boolean {
    const { host, id } = parseWorkKey(row);
    const rival = this.#tasks.get(id);
    if (rival && (rival.stage === 'started' || rival.row.sk <= row.sk)) {
      const isKnown = rival.row.sk === row.sk || rival.later?.some(({ sk }) => sk === row.sk);
      if (!isKnown) rival.later = [...(rival.later ?? []), row];
      return true;
    }
    const isRetry = rangeOf(row.sk) === RETRIES;
    if (!this.queues.has(host) && this.roomForHosts <= 0 && !isRetry) {
      this.overflowed = true;
      return false;
    }
    const queue = this.queues.get(host) ?? new HostQueue(host);
    this.queues.set(host, queue);
    const group = queue.groupFor(row);
    if (group.tasks.length >= room && !isRetry && !rival) {
      group.more++;
      return false;
    }
    const task: Task = { id, row, group, stage: 'claimed' };
    queue.add(task);
    if (rival) task.later = [rival.row, ...this.release(rival)];
    this.#tasks.set(id, task);
    this.claimed.push(task);
    return true;
  }

  start(task: Task, now: number): void {
    const { queue } = task.group;
    queue.start(task);
    queue.servedSince ??= now;
    if (now - queue.servedSince < SERVE_MS) return;
    queue.servedSince = undefined;
    this.queues.delete(queue.host);
    this.queues.set(queue.host, queue);
  }

  /** Returns the rows that waited for the task. */
  release(task: Task): Row<Work>[] {
    this.#tasks.delete(task.id);
    task.group.queue.remove(task);
    this.tidy(task.group);
    return task.later ?? [];
  }

  tidy(group: Group): void {
    const { queue } = group;
    queue.prune(group);
    if (queue.isEmpty && this.queues.get(queue.host) === queue) this.queues.delete(queue.host);
  }
}
