import { MemoryBlobs } from '../../src/local/memory-blobs.js';
import { MemoryTable } from '../../src/local/memory-table.js';
import type { Key, Ports, Row, TurnMessage } from '../../src/storage/ports.js';
import type { Random } from '../support/random.js';
import { Time } from './time.js';

/** The odds of each fault, per port call or message. */
export interface Faults {
  crash: number;
  /** The call throws, after doing some or all of its work. */
  error: number;
  /** The whole process stands still for longer than a lease. */
  freeze: number;
  /** A swap that was written is reported as refused. */
  lostReply: number;
  lostMessage: number;
  repeatedMessage: number;
  lateMessage: number;
}

export const NO_FAULTS: Faults = {
  crash: 0,
  error: 0,
  freeze: 0,
  lostReply: 0,
  lostMessage: 0,
  repeatedMessage: 0,
  lateMessage: 0,
};

export const LEASE_MS = 4000;

/** So that every run ends, and no innocent page is at enough deaths to be blamed. */
const ACCIDENTS_PER_RUN = 12;

export class InjectedError extends Error {}

/** What all processes share. */
export class World {
  readonly time = new Time();
  readonly table = new MemoryTable();
  readonly blobs = new MemoryBlobs();
  /** Rows as they once were, for stale reads. */
  readonly past = new Map<string, Row<unknown> | undefined>();
  readonly holders = new Map<string, Process>();
  readonly seen = { crashes: 0, errors: 0, freezes: 0 };
  /** Sees each call to the store before it is made, and may return a promise to hold it up. */
  onCall?: (name: string, subject: unknown, process: Process) => unknown;
  onMessage: (message: TurnMessage) => void = () => {};

  constructor(
    readonly random: Random,
    readonly faults: Faults,
  ) {}

  hasAccident(odds: number) {
    const { crashes, errors, freezes } = this.seen;
    return crashes + errors + freezes < ACCIDENTS_PER_RUN && this.random.chance(odds);
  }

  post(message: TurnMessage) {
    const { random, faults, time } = this;
    if (random.chance(faults.lostMessage)) return;
    do {
      const delay = random.below(random.chance(faults.lateMessage) ? 5 * LEASE_MS : 30);
      time.at(time.now + delay, () => this.onMessage(message));
    } while (random.chance(faults.repeatedMessage));
  }
}

/** One worker or one tick. Once it has crashed nothing of it ever runs again, not even a `finally`. */
export class Process {
  isDead = false;
  /** It has stood still for longer than a lease. */
  hasFrozen = false;
  readonly ports: Ports;
  readonly died: Promise<undefined>;
  #onDeath = () => {};
  #frozenUntil = 0;

  constructor(private readonly world: World) {
    const { table, blobs, time, random, faults } = world;
    this.died = new Promise((resolve) => {
      this.#onDeath = () => resolve(undefined);
    });
    const once = async <T>(work: () => Promise<T>) => (await this.#call([undefined], work))[0];
    const ports: Ports = {
      clock: { now: () => time.now, after: (ms, call) => this.after(ms, call) },
      queue: { send: async (messages) => void (await this.#call(messages, async (message) => world.post(message))) },
      table: {
        get: <T>(keys: Key[], { stale = false } = {}) => this.#call(keys, (key) => this.#read<T>(key, stale)),
        query: (range) => once(() => table.query(range)),
        put: async (rows) => void (await this.#call(rows, (row) => table.put([row]))),
        swap: (rows) => this.#call(rows, async (row) => (await this.#swap(row)) && !random.chance(faults.lostReply)),
        delete: async (keys) => void (await this.#call(keys, (key) => table.delete([key]))),
      },
      blobs: {
        create: (name, bytes) => once(() => blobs.create(name, bytes)),
        read: (name, range) => once(() => blobs.read(name, range)),
        remove: (folder) => once(() => blobs.remove(folder)),
      },
    };
    const watched = <T extends object>(port: T) =>
      Object.fromEntries(
        Object.entries(port).map(([name, call]) => [
          name,
          async (...args: unknown[]) => {
            await world.onCall?.(name, args[0], this);
            return call(...args);
          },
        ]),
      ) as T;
    this.ports = { ...ports, table: watched(ports.table), blobs: watched(ports.blobs) };
  }

  freeze(ms: number) {
    this.hasFrozen = true;
    this.#frozenUntil = this.world.time.now + ms;
    return this.sleep(0);
  }

  after(ms: number, call: () => void) {
    const { time } = this.world;
    const fire = () => {
      if (time.now < this.#frozenUntil) cancel = time.at(this.#frozenUntil, fire);
      else if (!this.isDead) call();
    };
    let cancel = time.at(time.now + ms, fire);
    return () => cancel();
  }

  sleep(ms: number) {
    return new Promise<void>((resolve) => this.after(ms, resolve));
  }

  crash() {
    this.isDead = true;
    this.#onDeath();
    return new Promise<never>(() => {});
  }

  async #swap(row: Row<object>) {
    const [isWritten] = await this.world.table.swap([row]);
    if (isWritten && row.pk.endsWith('#lanes')) this.world.holders.set(`${row.pk} ${row.sk}`, this);
    return isWritten;
  }

  /** Whether it was the last to write some lane's row. */
  get holdsALane() {
    return [...this.world.holders.values()].includes(this);
  }

  async #read<T>(key: Key, stale: boolean) {
    const { table, past, random } = this.world;
    const name = `${key.pk} ${key.sk}`;
    if (stale && random.chance(0.2)) return structuredClone(past.get(name)) as Row<T> | undefined;
    const [row] = await table.get<T>([key]);
    if (random.chance(0.5)) past.set(name, structuredClone(row));
    return row;
  }

  /** A call takes time, and is not atomic: it works in two halves, between which others run and it may fail. */
  async #call<I, O>(items: I[], work: (item: I) => Promise<O>) {
    const { world } = this;
    const { random, faults, seen } = world;
    const results: O[] = [];
    if (items.length === 0) return results;
    const isEarly = items.map(() => random.chance(0.5));
    for (const half of [true, false]) {
      if (world.hasAccident(faults.freeze)) {
        seen.freezes++;
        await this.freeze(LEASE_MS + random.below(3 * LEASE_MS));
      }
      await this.sleep(random.below(random.chance(0.03) ? 200 : 8));
      for (const [i, item] of items.entries()) if (isEarly[i] === half) results[i] = await work(item);
      if (world.hasAccident(faults.crash)) {
        seen.crashes++;
        await this.crash();
      }
      if (world.hasAccident(faults.error)) {
        seen.errors++;
        throw new InjectedError();
      }
    }
    return results;
  }
}
