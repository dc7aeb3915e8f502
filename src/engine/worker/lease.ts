import { randomUUID } from 'node:crypto';
import { addCounts } from '../../model/counts.js';
import { LeaseLost, messageOf } from '../../model/errors.js';
import { laneFrom } from '../../storage/crawls.js';
import { laneKey } from '../../storage/keys.js';
import type { Table } from '../../storage/ports.js';
import type { CrawlRow, LaneRow } from '../../storage/rows.js';
import { update } from '../../storage/table.js';
import type { Ledger } from '../commit/ledger.js';
import type { Context } from '../context.js';
import { afterCommit, afterDeath } from './crash-isolation.js';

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
    const lane = await update<LaneRow>(table, laneKey(crawl.id, context.lane), (stored) => {
      const old = laneFrom(stored);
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
  advance(ledger: Ledger, results: number): Promise<void> {
    const { seq } = this.#lane;
    addCounts(ledger.tally.usage, this.context.meter?.());
    return this.update((lane) =>
      lane.seq > seq
        ? lane
        : { ...ledger.addTo(results > 0 ? afterCommit(lane, results) : lane, this.context.crawl), seq: seq + 1 },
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
      isolation: lane.isolation && { ...lane.isolation, running: undefined },
      tally: { ...lane.tally, usage: addCounts({ ...lane.tally.usage }, usage) },
    }));
  }

  /** Lets the next worker take over at once. */
  async abandon(error: unknown): Promise<void> {
    const lease = { holder: this.holder, until: this.context.clock.now(), abandoned: true as const };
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
