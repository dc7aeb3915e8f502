import pMap from 'p-map';
import { CHORES, dueAtOf, endOf, FRONTIER, levelPrefix, RETRIES, rangeOf, workPartition } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import { JOB_DEPTH, type Work } from '../../storage/rows.js';
import { scan } from '../../storage/table.js';
import type { Context } from '../context.js';
import type { Backlog } from './backlog.js';
import type { Group } from './host-queue.js';
import { parseWorkKey } from './work.js';

const SWEEP_ROWS = 32;
const SWEEP_QUERIES = 8;
/** A sweep is only out to learn which groups there are. */
const SWEEP_ROOM = 4;
const RETRY_ROWS = 200;
const MAX_TASKS_FOR_RETRIES = 20_000;

/**
 * Reads a lane's work rows into the backlog. A sweep visits each host's rows of each depth and skips all but the
 * first few, so a host with a million rows hides no other. A group is then refilled as it runs low.
 */
export class Loader {
  readonly #pk: string;
  readonly #hungry = new Set<Group>();
  #depthLimit = JOB_DEPTH;
  #cursor?: { prefix: string; after?: string };
  #sweepWanted = true;
  #retryAt = 0;
  #lastRetry?: string;

  constructor(
    private readonly context: Context,
    private readonly backlog: Backlog,
  ) {
    this.#pk = workPartition(context.crawl.id, context.lane);
  }

  /** The table may have rows that this turn has not seen, down to this depth. */
  lookAgain(depthLimit: number): void {
    this.#depthLimit = depthLimit;
    this.#sweepWanted = true;
  }

  /** Takes rows that this turn wrote itself, which saves reading them. */
  offer(rows: Row<Work>[]): void {
    for (const row of rows) {
      if (row.pk !== this.#pk || !this.#isOpen(row)) continue;
      const dueAt = rangeOf(row.sk) === RETRIES ? dueAtOf(row) : 0;
      if (dueAt <= this.context.clock.now()) this.backlog.claim(row);
      else this.#retryAt = Math.min(this.#retryAt, dueAt);
    }
  }

  /** A group is being served. */
  feed(group: Group): void {
    if (group.more > 0 && group.tasks.length <= this.backlog.batch / 2) this.#hungry.add(group);
  }

  get retryAt(): number {
    const canTake = this.#depthLimit > JOB_DEPTH && this.backlog.size < MAX_TASKS_FOR_RETRIES;
    return canTake ? this.#retryAt : Infinity;
  }

  hasWork(now: number): boolean {
    return this.#hungry.size > 0 || this.retryAt <= now || this.#canSweep;
  }

  async load(): Promise<void> {
    const hungry = [...this.#hungry];
    await Promise.all([
      pMap(hungry, (group) => this.#refill(group), { concurrency: 16 }),
      this.#sweep(),
      this.#readRetries(),
    ]);
  }

  /** Seeds come strictly first: their rows say which hosts get the user's headers and trust. */
  #isOpen({ sk, value }: Row<Work>): boolean {
    return value.depth <= this.#depthLimit || (rangeOf(sk) !== FRONTIER && this.#depthLimit > JOB_DEPTH);
  }

  get #canSweep(): boolean {
    const isWanted = this.#cursor !== undefined || this.#sweepWanted || this.backlog.overflowed;
    return isWanted && this.backlog.roomForHosts >= SWEEP_ROWS;
  }

  async #sweep(): Promise<void> {
    for (let queries = 0; queries < SWEEP_QUERIES && this.#canSweep; queries++) {
      if (!this.#cursor) {
        this.#sweepWanted = this.backlog.overflowed = false;
        this.#cursor = { prefix: CHORES };
      }
      const { prefix, after } = this.#cursor;
      const rows = await this.context.table.query<Work>({ pk: this.#pk, prefix, after, limit: SWEEP_ROWS });
      const open = rows.filter((row) => this.#isOpen(row));
      const taken = open.map((row) => this.backlog.claim(row, SWEEP_ROOM));
      const last = open[SWEEP_ROWS - 1];
      if (!last) {
        this.#cursor = prefix === CHORES ? { prefix: FRONTIER } : undefined;
        continue;
      }
      const group = `${levelPrefix(prefix, last.value.depth)}${parseWorkKey(last).host}#`;
      this.#cursor = { prefix, after: taken.at(-1) ? last.sk : endOf(group) };
    }
  }

  async #refill(group: Group): Promise<void> {
    const { backlog } = this;
    const { more } = group;
    const limit = backlog.batch + Math.min(group.queue.held, 4 * backlog.batch);
    for await (const rows of scan<Work>(this.context.table, { pk: this.#pk, prefix: group.prefix, limit })) {
      if (!rows.every((row) => backlog.claim(row))) break;
    }
    if (group.more === more) group.more = 0;
    this.#hungry.delete(group);
    backlog.tidy(group);
  }

  async #readRetries(): Promise<void> {
    const { table, clock } = this.context;
    if (this.retryAt > clock.now()) return;
    this.#retryAt = Infinity;
    const rows = await table.query<Work>({ pk: this.#pk, prefix: RETRIES, after: this.#lastRetry, limit: RETRY_ROWS });
    const now = clock.now();
    this.offer(rows);
    this.#lastRetry = rows.findLast((row) => dueAtOf(row) <= now)?.sk ?? this.#lastRetry;
    if (this.#lastRetry === rows[RETRY_ROWS - 1]?.sk && rows.length === RETRY_ROWS) this.#retryAt = now;
  }
}
