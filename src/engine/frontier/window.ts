import { count } from '../../model/counts.js';
import type { ChunkRow } from './chunks.js';
import type { Group, HeldChunk, Task } from './host-queue.js';
import { HostQueue } from './host-queue.js';
import { RETRIES, rangeOf } from './queues.js';

const MAX_HOSTS = 2048;
/** Tasks to keep ready, shared between the hosts. */
const WINDOW = 4096;
const SMALLEST_BATCH = 4;
const LARGEST_BATCH = 256;
/** A host keeps its place at the front for this long, so that its connections are reused, and then goes to the back. */
const SERVE_MS = 1000;

/**
 * The part of a lane's frontier that a turn holds in memory, by host. It has one task for a URL at a time, so a URL
 * that is in flight or uncommitted is never started again. It does no I/O: `Frontier` fills and empties it.
 */
export class Window {
  /** In the order in which they are served. */
  readonly queues = new Map<string, HostQueue>();
  readonly tasks = new Map<string, Task>();
  /** Chunks that have fewer open ids than their rows list. */
  readonly shrunk = new Set<HeldChunk>();
  /** A chunk was turned away for want of room for its host. */
  overflowed = false;
  /** By key. */
  readonly #chunks = new Map<string, HeldChunk>();

  get chunkCount(): number {
    return this.#chunks.size;
  }

  get roomForHosts(): number {
    return MAX_HOSTS - this.queues.size;
  }

  /** How many tasks of a group to keep ready. */
  get batch(): number {
    return Math.max(SMALLEST_BATCH, Math.min(LARGEST_BATCH, Math.floor(WINDOW / (this.queues.size || 1))));
  }

  /** Takes a chunk, unless its group has `room` ids waiting. Retries are always taken, as no cursor returns to them. */
  hold(row: ChunkRow, room: number = this.batch): boolean {
    if (this.#chunks.has(row.sk)) return true;
    const { host, ids = [row.sk] } = row.value;
    const isRetry = rangeOf(row.sk) === RETRIES;
    if (!this.queues.has(host) && this.roomForHosts <= 0 && !isRetry) {
      this.overflowed = true;
      return false;
    }
    const queue = this.queues.get(host) ?? new HostQueue(host);
    this.queues.set(host, queue);
    queue.restUntil = 0;
    const group = queue.groupFor(row);
    if (group.tasks.length + group.unread >= room && !isRetry) {
      group.more++;
      return false;
    }
    const chunk: HeldChunk = { row, group, open: new Set(ids), unread: [...ids] };
    this.#chunks.set(row.sk, chunk);
    group.chunks.add(chunk);
    group.unread += ids.length;
    return true;
  }

  /** Takes a batch of the groups' unread ids, each with the chunks that list it. `read` must follow for each. */
  takeUnread(groups: Group[]): Map<string, HeldChunk[]> {
    const taken = new Map<string, HeldChunk[]>();
    for (const group of groups) {
      let room = this.batch - group.tasks.length;
      for (const chunk of group.chunks) {
        const ids = chunk.unread.splice(0, Math.max(0, room));
        room -= ids.length;
        group.unread -= ids.length;
        for (const id of ids) {
          const task = this.tasks.get(id);
          if (task && task.stage !== 'ready') task.later.push(chunk);
          else taken.set(id, [chunk, ...(taken.get(id) ?? (task ? this.#withdraw(task) : []))]);
        }
      }
    }
    return taken;
  }

  /** The id's row has been read. It is done in the chunks that are not `live`, and a task if any are. */
  read(
    id: string,
    chunks: HeldChunk[],
    isLive: (chunk: HeldChunk) => boolean,
    work: Pick<Task, 'url' | 'job' | 'earlier'>,
  ): void {
    const live = chunks.filter(isLive);
    for (const chunk of chunks) if (!live.includes(chunk)) this.#close(chunk, id);
    const group = live[0]?.group;
    if (!group) return;
    const task: Task = { id, group, chunks: live, later: [], stage: 'ready', ...work };
    this.tasks.set(id, task);
    group.tasks.push(task);
  }

  start(task: Task, now: number): void {
    const { queue, tasks, depth } = task.group;
    tasks.splice(tasks.indexOf(task), 1);
    task.stage = 'started';
    count(queue.started, depth);
    queue.servedSince ??= now;
    if (now - queue.servedSince < SERVE_MS) return;
    queue.servedSince = undefined;
    this.queues.delete(queue.host);
    this.queues.set(queue.host, queue);
  }

  finish(task: Task): void {
    this.tasks.delete(task.id);
    count(task.group.queue.started, task.group.depth, -1);
    for (const chunk of task.chunks) this.#close(chunk, task.id);
    for (const chunk of task.later) this.#unread(chunk, task.id);
  }

  /** Whether none of a chunk's ids is at work. */
  isAtRest(chunk: HeldChunk): boolean {
    return [...chunk.open].every((id) => (this.tasks.get(id)?.stage ?? 'ready') === 'ready');
  }

  /** Lets go of a chunk that is done, or at rest. */
  drop(chunk: HeldChunk): void {
    for (const id of chunk.open) {
      const task = this.tasks.get(id);
      if (task?.chunks.includes(chunk)) for (const listing of this.#withdraw(task)) this.#unread(listing, id);
    }
    this.#chunks.delete(chunk.row.sk);
    this.shrunk.delete(chunk);
    chunk.group.chunks.delete(chunk);
    chunk.group.unread -= chunk.unread.length;
    this.tidy(chunk.group);
  }

  tidy(group: Group): void {
    const { queue } = group;
    if (group.chunks.size + group.more === 0) queue.groups = queue.groups.filter((other) => other !== group);
    if (queue.groups.length === 0 && this.queues.get(queue.host) === queue) this.queues.delete(queue.host);
  }

  #withdraw(task: Task): HeldChunk[] {
    this.tasks.delete(task.id);
    task.group.tasks.splice(task.group.tasks.indexOf(task), 1);
    return task.chunks;
  }

  #unread(chunk: HeldChunk, id: string): void {
    chunk.unread.push(id);
    chunk.group.unread++;
  }

  #close(chunk: HeldChunk, id: string): void {
    chunk.open.delete(id);
    this.shrunk.add(chunk);
  }
}
