import { type Counts, count } from '../../model/counts.js';
import type { Failure } from '../../model/failure.js';
import { FRONTIER, levelPrefix, RETRIES, rangeOf } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { UrlRow, Work } from '../../storage/rows.js';

/** A work row that a turn holds, from reading it until its segment is committed. */
export interface Task {
  id: string;
  row: Row<Work>;
  group: Group;
  stage: 'claimed' | 'ready' | 'started';
  /** Read after the task was claimed, and so after any earlier commit of the same URL. A job has none. */
  url?: Row<UrlRow>;
  /** It is to be recorded in this way, with no request. */
  refusal?: Failure;
  /** Other rows for the same URL, which wait until this one is done. */
  later?: Row<Work>[];
}

/** One host's rows of one range and depth. */
export interface Group {
  queue: HostQueue;
  prefix: string;
  depth: number;
  /** Only the frontier keeps to the depth limit. */
  isFrontier: boolean;
  needsQuota: boolean;
  tasks: Task[];
  /** Not 0 if the table has rows of this group that are not held. It rises with each one turned away. */
  more: number;
}

/** What a turn knows of one host's work: chores first, then retries, then the frontier, each shallowest first. */
export class HostQueue {
  readonly groups: Group[] = [];
  /** Tasks in any stage. */
  held = 0;
  /** There is no use in asking the host before this. */
  restUntil = 0;
  servedSince?: number;
  readonly #started: Counts = {};

  constructor(readonly host: string) {}

  get isEmpty(): boolean {
    return this.held === 0 && this.groups.every((group) => group.more === 0);
  }

  /** The shallowest depth from which more of this host's pages may yet come. */
  get openDepth(): number {
    return Math.min(...Object.keys(this.#started).map(Number));
  }

  groupFor({ sk, value: { depth, free } }: Row<Work>): Group {
    const range = rangeOf(sk);
    const prefix = `${levelPrefix(range, depth)}${this.host}#${range === RETRIES && free ? 'free' : ''}`;
    const found = this.groups.find((group) => group.prefix === prefix);
    if (found) return found;
    const group: Group = {
      queue: this,
      prefix,
      depth,
      isFrontier: range === FRONTIER,
      needsQuota: !free,
      tasks: [],
      more: 0,
    };
    this.groups.push(group);
    this.groups.sort((a, b) => (a.prefix < b.prefix ? -1 : 1));
    return group;
  }

  firstGroup(allows: (group: Group) => boolean): Group | undefined {
    return this.groups.find((group) => (group.tasks.length > 0 || group.more > 0) && allows(group));
  }

  add(task: Task): void {
    task.group.tasks.push(task);
    this.held++;
  }

  start(task: Task): void {
    this.#unqueue(task);
    task.stage = 'started';
    count(this.#started, task.group.depth);
  }

  remove(task: Task): void {
    if (task.stage === 'started') count(this.#started, task.group.depth, -1);
    else this.#unqueue(task);
    this.held--;
  }

  prune(group: Group): void {
    const index = group.tasks.length === 0 && group.more === 0 ? this.groups.indexOf(group) : -1;
    if (index >= 0) this.groups.splice(index, 1);
  }

  #unqueue(task: Task): void {
    task.group.tasks.splice(task.group.tasks.indexOf(task), 1);
    this.prune(task.group);
  }
}
