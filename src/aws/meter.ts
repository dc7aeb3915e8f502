import { type Counts, count } from '../model/counts.js';
import type { Unit } from '../results/cost.js';

/** Counts what AWS bills a function for, so that a crawl's status can show its cost. */
export class Meter {
  #usage: Counts = {};
  #since = Date.now();
  #gigabytes = 0;

  constructor(private readonly isX86 = false) {}

  /** Each invocation works for one crawl, and starts from nothing. */
  startInvocation(memoryMb: number): void {
    this.#usage = { lambdaCalls: 1 };
    this.#since = Date.now();
    this.#gigabytes = memoryMb / 1024;
  }

  add(unit: Unit, amount = 1): void {
    count(this.#usage, unit, amount);
  }

  readonly take = (): Counts => {
    const now = Date.now();
    this.add(this.isX86 ? 'lambdaX86GbSeconds' : 'lambdaGbSeconds', ((now - this.#since) / 1000) * this.#gigabytes);
    const usage = this.#usage;
    this.#usage = {};
    this.#since = now;
    return usage;
  };
}
