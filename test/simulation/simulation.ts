import { Memory } from '../../src/engine/context.js';
import { resumeCrawl, startCrawl, stopCrawl } from '../../src/engine/loop/lifecycle.js';
import { tick } from '../../src/engine/loop/tick.js';
import type { Timing } from '../../src/engine/timing.js';
import type { Web } from '../../src/engine/web.js';
import { takeTurn } from '../../src/engine/worker/turn.js';
import type { Options } from '../../src/model/options.js';
import type { PageRecord } from '../../src/model/record.js';
import { type Seed, toSeed } from '../../src/model/seeds.js';
import { batchesOf } from '../../src/results/source.js';
import { StoreSource } from '../../src/results/store-source.js';
import { StoredCrawl } from '../../src/results/stored-crawl.js';
import type { Segment } from '../../src/storage/lines.js';
import type { Random } from '../support/random.js';
import { times } from '../support/site.js';
import type { Sites } from './sites.js';
import { Traffic } from './traffic.js';
import { type Faults, InjectedError, LEASE_MS, Process, World } from './world.js';

export interface Setup {
  sites: Sites;
  faults: Faults;
  lanes: number;
  /** How many depth loops run side by side. */
  loops: number;
  /** The longest wait between ticks. */
  tickMs?: number;
  timing?: Partial<Timing>;
  /** Stands for the user's code. */
  hooks?: (process: Process) => Partial<Web>;
}

/** The real engine, on ports that fail. */
export class Simulation {
  readonly world: World;
  readonly traffic: Traffic;
  readonly #timing: Timing;
  readonly #place;
  /** Warm workers, as Lambda keeps them. */
  #memories: Memory[] = [];
  id = 'crawl0';
  /** Turns that a worker began and then found to be another's. */
  turnsLost = 0;
  onCommit?: (segment: Segment) => void;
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
      const memories = this.#memories;
      const memory = memories.pop() ?? new Memory();
      const equip = async () => ({ web: this.traffic.webFor(process, this.setup.hooks?.(process)), memory });
      let hasBegun = false;
      const onStart = () => {
        hasBegun = true;
      };
      const worker = { timing: this.#timing, equip, onCommit: this.onCommit, onStart };
      const isWhole = await takeTurn(process.ports, message, worker).catch(this.#unlessInjected);
      if (hasBegun && isWhole === false) this.turnsLost++;
      memories.push(memory);
    };
  }

  async start(seeds: string[], options: Options, stopAfterMs?: number) {
    const crawl = { id: this.id, lanes: this.setup.lanes, trustSeeds: false };
    await startCrawl(this.#place, {
      ...crawl,
      options: { scope: 'any', ...options },
      seeds: seeds.map((url) => toSeed(url)),
    });
    return this.run(stopAfterMs);
  }

  /** Crawls again, since the last crawl. */
  async again(options: Options = {}) {
    const since = { id: this.id };
    this.id += '0';
    this.#memories = [];
    await startCrawl(this.#place, {
      id: this.id,
      lanes: this.setup.lanes,
      trustSeeds: false,
      options,
      seeds: [],
      since,
    });
    return this.run();
  }

  async resume(seeds: Seed[], options: Options, stopAfterMs?: number) {
    await resumeCrawl(this.#place, { id: this.id, options, seeds });
    return this.run(stopAfterMs);
  }

  async run(stopAfterMs?: number) {
    const { time } = this.world;
    const cancel = time.at(time.now + (stopAfterMs ?? Infinity), () => stopCrawl(this.world, this.id));
    const bug = new Promise<never>((_, reject) => {
      this.#onBug = reject;
    });
    // The results are read as soon as any loop says that the crawl has ended, as a user would.
    await time.run(Promise.race([bug, ...times(this.setup.loops, () => this.#loop())]));
    cancel();
    const source = new StoreSource(this.world, this.id);
    const stored = new StoredCrawl(source, async () => {});
    const records: PageRecord[] = [];
    for await (const record of stored.records()) records.push(record);
    const changes = new Map<string, string | undefined>();
    for await (const entries of batchesOf(source, { unlinked: true })) {
      for (const { request, result } of entries) changes.set(request.url, result?.change);
    }
    return { records, changes, status: await stored.status() };
  }

  async #loop() {
    const { world, id } = this;
    for (;;) {
      const process = new Process(world);
      const result = await Promise.race([
        tick(process.ports, id, this.#timing).catch(this.#unlessInjected),
        process.died,
      ]);
      if (result?.crawl.ended) return;
      await world.time.sleep(20 + world.random.below(this.setup.tickMs ?? 300));
    }
  }

  readonly #unlessInjected = (error: unknown) => {
    if (!(error instanceof InjectedError)) this.#onBug(error);
    return undefined;
  };
}
