import { randomUUID } from 'node:crypto';
import { addCounts } from '../../model/counts.js';
import { LeaseLost, messageOf } from '../../model/errors.js';
import { newLane } from '../../storage/crawls.js';
import { laneKey } from '../../storage/keys.js';
import type { Table } from '../../storage/ports.js';
import type { CrawlRow, LaneRow } from '../../storage/rows.js';
import { update } from '../../storage/table.js';
import { mergeTallies } from '../../storage/tally.js';
import type { Ledger } from '../commit/ledger.js';
import type { Context } from '../context.js';
import { afterCommit, afterDeath } from './crash-isolation.js';

/** How many hosts and barren seeds the status names, over all lanes. */
export const NAMED = 100;

/** The right to work a lane. It is also the politeness lock: only its holder requests the lane's hosts. */
export class Lease {
  #lane: LaneRow;

  private constructor(
    private readonly context: Context,
    private readonly ms: number,
    private readonly holder: string,
    /** The last worker never gave the lease back. */
    readonly isTakeover: boolean,
    lane: LaneRow,
  ) {
    this.#lane = lane;
  }

  /** Returns `undefined` if the turn is over, or another worker is at it. */
  static async take(context: Context, turn: number, ms: number): Promise<Lease | undefined> {
    const { table, clock, crawl } = context;
    const holder = randomUUID();
    let isTakeover = false;
    const lane = await update<LaneRow>(table, laneKey(crawl.id, context.lane), (old = newLane()) => {
      if (old.endedTurn >= turn || old.lease?.holder === holder) return undefined;
      if (old.lease && old.lease.until > clock.now()) return undefined;
      const lease = { holder, until: clock.now() + ms };
      isTakeover = old.lease !== undefined;
      return isTakeover ? { ...afterDeath(old, crawl), lease } : { ...old, turn, used: {}, lease };
    });
    return lane?.lease?.holder === holder ? new Lease(context, ms, holder, isTakeover, lane) : undefined;
  }

  /** As last written. */
  get lane(): LaneRow {
    return this.#lane;
  }

  get until(): number {
    return this.#lane.lease?.until ?? 0;
  }

  get renewAt(): number {
    return this.until - this.ms / 2;
  }

  /** Changes the lane row and renews the lease, if this worker still holds it. */
  async update(change: (lane: LaneRow) => LaneRow = (lane) => lane): Promise<void> {
    const { holder, ms, context } = this;
    const lane = await this.#write((old) => ({ ...change(old), lease: { holder, until: context.clock.now() + ms } }));
    if (lane?.lease?.holder !== holder) throw new LeaseLost();
    // A renewal and a commit may finish in either order.
    if (lane.seq >= this.#lane.seq) this.#lane = lane;
  }

  /** Counts the segment at `seq` and moves past it, in one write. */
  advance(ledger: Ledger, lines: number): Promise<void> {
    const { seq } = this.#lane;
    const keep = Math.max(10, Math.ceil(NAMED / this.context.crawl.lanes));
    addCounts(ledger.tally.usage, this.context.meter?.());
    return this.update((lane) =>
      lane.seq > seq
        ? lane
        : {
            ...(lines > 0 ? afterCommit(lane, lines) : lane),
            seq: seq + 1,
            used: addCounts({ ...lane.used }, ledger.used),
            tally: mergeTallies([lane.tally, ledger.tally], keep),
          },
    );
  }

  /** Ends the turn, which hands back what is left of its quota. */
  async release(idleUntil: number | undefined): Promise<void> {
    const usage = this.context.meter?.();
    await this.#write((lane) => ({
      ...lane,
      lease: undefined,
      endedTurn: lane.turn,
      idleUntil,
      deaths: 0,
      inquest: lane.inquest && { ...lane.inquest, running: undefined },
      tally: { ...lane.tally, usage: addCounts({ ...lane.tally.usage }, usage) },
    }));
  }

  /** Lets the next worker take over at once. */
  async abandon(error: unknown): Promise<void> {
    const lease = { holder: this.holder, until: this.context.clock.now() };
    await this.#write((lane) => ({ ...lane, lease, error: messageOf(error).slice(0, 500) }));
  }

  #write(change: (lane: LaneRow) => LaneRow): Promise<LaneRow | undefined> {
    const { table, crawl, lane } = this.context;
    return update<LaneRow>(table, laneKey(crawl.id, lane), (old) =>
      old?.lease?.holder === this.holder ? change(old) : undefined,
    );
  }
}

/** For a caller who knows that the crawl's workers are dead, and need not wait for their leases to run out. */
export async function expireLeases(table: Table, { id, lanes }: CrawlRow): Promise<void> {
  for (let lane = 0; lane < lanes; lane++) {
    await update<LaneRow>(
      table,
      laneKey(id, lane),
      (old) => old?.lease && { ...old, lease: { ...old.lease, until: 0 } },
    );
  }
}
