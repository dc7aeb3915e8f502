import type { PoliteAccess } from '../../http/access.js';
import { readLanes } from '../../storage/crawls.js';
import { recentIn, WITNESSES } from '../commit/ledger.js';
import type { Context } from '../context.js';
import type { Lease } from '../worker/lease.js';
import type { HostRequests } from './requests.js';

/** An answer from any host shows for this long that the network is there. */
const PROOF_MS = 500;

/** Tells a host that does not exist from a network that is away, by asking hosts that did answer in this run. */
export class NetworkCheck {
  #asking?: Promise<boolean>;

  constructor(
    private readonly context: Context,
    private readonly lease: Lease,
    private readonly requests: HostRequests,
  ) {}

  async isAway(signal: AbortSignal): Promise<boolean> {
    if (this.context.clock.now() - this.requests.answeredAt < PROOF_MS) return false;
    this.#asking ??= this.#areWitnessesSilent(signal).finally(() => {
      this.#asking = undefined;
    });
    return this.#asking;
  }

  async #areWitnessesSilent(signal: AbortSignal): Promise<boolean> {
    const { table, crawl, clock } = this.context;
    const { requests, lease } = this;
    const lanes = recentIn(lease.lane, crawl).witnesses.length > 0 ? [lease.lane] : await readLanes(table, crawl);
    const witnesses = lanes.flatMap((lane) => recentIn(lane, crawl).witnesses).slice(0, WITNESSES);
    const askedAt = clock.now();
    for (const origin of witnesses) {
      const ask = (access: PoliteAccess): Promise<object> => requests.askForRobots(origin, access);
      await requests.politely(`${origin}/`, signal, ask, { ignoreRobots: true });
      if (requests.answeredAt >= askedAt) return false;
    }
    return witnesses.length > 0;
  }
}
