import { waitInLine } from '../../model/wait-in-line.js';
import type { PaceState } from '../../storage/host-rows.js';
import type { Clock } from '../../storage/ports.js';

const RECOVERY_PER_ANSWER = 0.25;
const FIRST_STRAIN_GAP_MS = 125;
const GAP_DOUBLINGS = 3;

/** When a host may be asked next. Under strain it first gets fewer requests at once, and then gaps between them. */
export class Pace {
  /** When the latest request started. */
  startedAt = 0;
  #inFlight = 0;
  /** Requests that have a connection, and have not started yet. */
  #preparing = 0;
  #slowedAt = 0;
  readonly #waiting = new Set<() => void>();
  #cancelTimer?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly connections: number,
    private readonly gapMs: () => number,
    readonly state: PaceState = { nextAt: 0, strain: 0 },
  ) {}

  get isIdle(): boolean {
    return this.#inFlight === 0;
  }

  /** `Infinity` while it has to wait for another request. Those that have called `waitToReserve` go first. */
  get readyAt(): number {
    return this.#waiting.size > 0 ? Infinity : this.#freeAt;
  }

  /** Takes a connection. `start` or `cancel` follows, and after `start`, `end`. */
  reserve(): void {
    this.#inFlight++;
    this.#preparing++;
  }

  start(): void {
    this.#preparing--;
    this.startedAt = this.clock.now();
    this.holdUntil(this.startedAt + this.#gap);
    this.#admit();
  }

  cancel(): void {
    this.#preparing--;
    this.end();
  }

  end(): void {
    this.#inFlight--;
    this.#admit();
  }

  /** Waits until a request may start, and reserves its connection. */
  waitToReserve(signal: AbortSignal): Promise<void> {
    return waitInLine(this.#waiting, signal, () => this.#admit());
  }

  holdUntil(time: number): void {
    this.state.nextAt = Math.max(this.state.nextAt, time);
  }

  answered(): void {
    this.state.strain = Math.max(0, this.state.strain - RECOVERY_PER_ANSWER);
    this.state.answeredAt = this.clock.now();
  }

  /** Requests that were already under way tell nothing new, so a burst of failures counts once. */
  struggled(startedAt: number): void {
    if (startedAt < this.#slowedAt) return;
    this.#slowedAt = this.clock.now();
    this.state.strain = Math.min(this.state.strain + 1, this.#halvings + 1 + GAP_DOUBLINGS);
  }

  /** The host is back after an outage, which says little about how much it can take. */
  relax(): void {
    this.state.strain = Math.min(this.state.strain, 1);
  }

  get #gap(): number {
    const doublings = Math.floor(this.state.strain) - this.#halvings - 1;
    return Math.max(this.gapMs(), doublings < 0 ? 0 : FIRST_STRAIN_GAP_MS * 2 ** doublings);
  }

  get #freeAt(): number {
    const slots = Math.max(1, this.connections >> Math.floor(this.state.strain));
    return this.#inFlight >= slots || (this.#preparing > 0 && this.#gap > 0) ? Infinity : this.state.nextAt;
  }

  /** How many it takes to get down to one request at a time. */
  get #halvings(): number {
    return Math.floor(Math.log2(this.connections));
  }

  #admit(): void {
    this.#cancelTimer?.();
    for (const enter of this.#waiting) {
      const waitMs = this.#freeAt - this.clock.now();
      if (waitMs > 0) {
        if (waitMs < Infinity) this.#cancelTimer = this.clock.after(waitMs, () => this.#admit());
        return;
      }
      this.#waiting.delete(enter);
      this.reserve();
      enter();
    }
  }
}
