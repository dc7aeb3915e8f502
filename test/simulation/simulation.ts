import { Memory } from '../../src/engine/context.js';
import { resumeCrawl, startCrawl, stopCrawl } from '../../src/engine/loop/lifecycle.js';
import { tick } from '../../src/engine/loop/tick.js';
import type { Timing } from '../../src/engine/timing.js';
import { takeTurn } from '../../src/engine/worker/turn.js';
import type { Options } from '../../src/model/options.js';
import type { PageRecord } from '../../src/model/record.js';
import { type Seed, toSeed } from '../../src/model/seeds.js';
import { StoreSource } from '../../src/results/store-source.js';
import { StoredCrawl } from '../../src/results/stored-crawl.js';
import type { Random } from '../support/random.js';
import { times } from '../support/site.js';
import { type Sites, Traffic } from './sites.js';
import { type Faults, InjectedError, LEASE_MS, Process, World } from './world.js';

const ID = 'sim';

export interface Setup {
  sites: Sites;
  faults: Faults;
  lanes: number;
  /** How many depth loops run side by side. */
  loops: number;
  timing?: Partial<Timing>;
}

/** The real engine, on ports that fail. */
export class Simulation {
  readonly world: World;
  readonly traffic: Traffic;
  readonly #timing: Timing;
  readonly #place;
  /** Warm workers, as Lambda keeps them. */
  readonly #memories: Memory[] = [];
  #onBug: (error: unknown) => void = () => {};

  constructor(
    random: Random,
    private readonly setup: Setup,
  ) {
    const world = new World(random, setup.faults);
    this.world = world;
    this.traffic = new Traffic(world, setup.sites);
    this.#place = { table: world.table, blobs: world.blobs, clock: new Process(world).ports.clock };
    this.#timing = {
      segmentMs: 300,
      segmentLines: 4,
      segmentBytes: 1e6,
      lingerMs: 20,
      pollMs: 250,
      leaseMs: LEASE_MS,
      idleMs: 500,
      turnMs: 20_000,
      resendMs: 2000,
      ...setup.timing,
    };
    world.onMessage = async (message) => {
      const process = new Process(world);
      const memory = this.#memories.pop() ?? new Memory();
      const equip = async () => ({ web: this.traffic.webFor(process), memory });
      await takeTurn(process.ports, message, { timing: this.#timing, equip }).catch(this.#unlessInjected);
      this.#memories.push(memory);
    };
  }

  async start(seeds: string[], options: Options, stopAfterMs?: number) {
    const crawl = { id: ID, lanes: this.setup.lanes, trustSeeds: false };
    await startCrawl(this.#place, {
      ...crawl,
      options: { scope: 'any', ...options },
      seeds: seeds.map((url) => toSeed(url)),
    });
    return this.#run(stopAfterMs);
  }

  async resume(seeds: Seed[], options: Options) {
    await resumeCrawl(this.#place, { id: ID, options, seeds });
    return this.#run();
  }

  async #run(stopAfterMs?: number) {
    const { time } = this.world;
    const cancel = time.at(time.now + (stopAfterMs ?? Infinity), () => stopCrawl(this.world, ID));
    const bug = new Promise<never>((_, reject) => {
      this.#onBug = reject;
    });
    // The results are read as soon as any loop says that the crawl has ended, as a user would.
    await time.run(Promise.race([bug, ...times(this.setup.loops, () => this.#loop())]));
    cancel();
    const stored = new StoredCrawl(new StoreSource(this.world, ID), async () => {});
    const records: PageRecord[] = [];
    for await (const record of stored.records()) records.push(record);
    return { records, status: await stored.status() };
  }

  async #loop() {
    const { world } = this;
    for (;;) {
      const process = new Process(world);
      const result = await Promise.race([
        tick(process.ports, ID, this.#timing).catch(this.#unlessInjected),
        process.died,
      ]);
      if (result?.crawl.ended) return;
      await world.time.sleep(20 + world.random.below(300));
    }
  }

  readonly #unlessInjected = (error: unknown) => {
    if (!(error instanceof InjectedError)) this.#onBug(error);
    return undefined;
  };
}
