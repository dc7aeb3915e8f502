import type { Clock } from '../storage/ports.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Lets a loop sleep until something happens. A ring that comes while the loop is awake is not lost. */
export class Alarm {
  #rung = false;
  #wake?: () => void;

  constructor(private readonly clock: Clock) {}

  readonly ring = (): void => {
    this.#rung = true;
    this.#wake?.();
  };

  async sleep(until: number): Promise<void> {
    if (!this.#rung) {
      let cancel: (() => void) | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        cancel = this.clock.after(Math.min(Math.max(until - this.clock.now(), 1), LONGEST_TIMER_MS), resolve);
      });
      cancel?.();
    }
    this.#rung = false;
  }
}
