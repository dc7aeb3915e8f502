import pMap from 'p-map';
import { frontierPartition } from '../../storage/keys.js';
import type { Chunk, Grant } from '../../storage/rows.js';
import { JOB_DEPTH } from '../../storage/rows.js';
import { scan } from '../../storage/table.js';
import type { Context } from '../context.js';
import type { ChunkRow } from './chunks.js';
import type { Group } from './host-queue.js';
import { CLOSING, dueAtOf, FREE, PAGES, prefixOf, RETRIES, rangeOf } from './queues.js';
import type { Window } from './window.js';

const SWEEP_ROWS = 16;
const SWEEP_QUERIES = 8;
/** A sweep is only out to learn which groups there are. */
const SWEEP_ROOM = 4;
const RETRY_ROWS = 200;
const MAX_CHUNKS_FOR_RETRIES = 10_000;

/**
 * Reads a lane's chunks into the window. A sweep visits each host's chunks of each depth and skips all but the first
 * few, so a host with a million URLs hides no other. A group is then refilled as it runs low.
 */
export class ChunkReader {
  readonly #pk: string;
  #reach: Pick<Grant, 'depthLimit' | 'closing'> = { depthLimit: JOB_DEPTH };
  /** The ranges that the sweep has yet to read, and how far it is in the first. */
  #ranges: string[] = [];
  #after?: string;
  #sweepWanted = true;
  #retryAt = 0;
  #lastRetry?: string;

  constructor(
    private readonly context: Context,
    private readonly window: Window,
  ) {
    this.#pk = frontierPartition(context.crawl.id, context.lane);
  }

  /** The table may have chunks within a grant's reach that this turn has not seen. */
  lookAgain(grant: Grant): void {
    this.#reach = grant;
    this.#sweepWanted = true;
  }

  /** Takes chunks that this turn wrote itself, which saves reading them. */
  offer(rows: ChunkRow[]): void {
    for (const row of rows) {
      if (row.pk !== this.#pk || !this.#isInReach(row)) continue;
      const dueAt = dueAtOf(row.sk);
      if (dueAt <= this.context.clock.now()) this.window.hold(row);
      else this.#retryAt = Math.min(this.#retryAt, dueAt);
    }
  }

  get retryAt(): number {
    const canTake = this.#reach.depthLimit > JOB_DEPTH && this.window.chunkCount < MAX_CHUNKS_FOR_RETRIES;
    return canTake ? this.#retryAt : Infinity;
  }

  hasWork(now: number): boolean {
    return this.retryAt <= now || this.#canSweep;
  }

  async read(lowGroups: Group[]): Promise<void> {
    const refilling = pMap(lowGroups, (group) => this.#refill(group), { concurrency: 16 });
    await Promise.all([refilling, this.#sweep(), this.#readRetries()]);
  }

  /** The jobs that start a run come strictly first: they say which hosts get the user's headers and trust. */
  #isInReach({ sk, value: { depth } }: ChunkRow): boolean {
    const { depthLimit, closing } = this.#reach;
    if (rangeOf(sk) === CLOSING) return depth === closing;
    return depth <= depthLimit || (rangeOf(sk) !== PAGES && depthLimit > JOB_DEPTH);
  }

  get #canSweep(): boolean {
    const isWanted = this.#ranges.length > 0 || this.#sweepWanted || this.window.overflowed;
    return isWanted && this.window.roomForHosts >= SWEEP_ROWS;
  }

  async #sweep(): Promise<void> {
    for (let queries = 0; queries < SWEEP_QUERIES && this.#canSweep; queries++) {
      if (this.#ranges.length === 0) {
        this.#sweepWanted = this.window.overflowed = false;
        this.#ranges = this.#reach.closing === undefined ? [FREE, PAGES] : [FREE, PAGES, CLOSING];
      }
      const range = { pk: this.#pk, prefix: this.#ranges[0], after: this.#after, limit: SWEEP_ROWS };
      const rows = (await this.context.table.query<Chunk>(range)).filter((row) => this.#isInReach(row));
      const held = rows.map((row) => this.window.hold(row, SWEEP_ROOM));
      const last = rows[SWEEP_ROWS - 1]?.sk;
      if (!last) this.#ranges.shift();
      // A tilde sorts after the rest of the group.
      this.#after = last && (held.at(-1) ? last : `${prefixOf(last)}~`);
    }
  }

  async #refill(group: Group): Promise<void> {
    const { more, name, chunks } = group;
    const limit = chunks.size + SWEEP_ROWS;
    for await (const rows of scan<Chunk>(this.context.table, { pk: this.#pk, prefix: name, limit })) {
      if (!rows.every((row) => this.window.hold(row))) break;
    }
    if (group.more === more) group.more = 0;
    this.window.tidy(group);
  }

  async #readRetries(): Promise<void> {
    const { table, clock } = this.context;
    if (this.retryAt > clock.now()) return;
    this.#retryAt = Infinity;
    const rows = await table.query<Chunk>({ pk: this.#pk, prefix: RETRIES, after: this.#lastRetry, limit: RETRY_ROWS });
    const now = clock.now();
    this.offer(rows);
    this.#lastRetry = rows.findLast(({ sk }) => dueAtOf(sk) <= now)?.sk ?? this.#lastRetry;
    if (this.#lastRetry === rows[RETRY_ROWS - 1]?.sk && rows.length === RETRY_ROWS) this.#retryAt = now;
  }
}
