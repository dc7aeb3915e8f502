import type { PaceState } from '../../storage/rows.js';

const RECOVERY_PER_ANSWER = 0.25;
const FIRST_STRAIN_GAP_MS = 125;
const GAP_DOUBLINGS = 3;

/** When a host may be asked next. Under strain it first gets fewer requests at once, and then gaps between them. */
export class Pace {
  #inFlight = 0;
  #slowedAt = 0;

  constructor(
    private readonly concurrency: number,
    readonly state: PaceState = { nextAt: 0, strain: 0, pauses: 0 },
  ) {}

  /** `Infinity` while it has to wait for a request to end. */
  get readyAt(): number {
    const slots = Math.max(1, this.concurrency >> Math.floor(this.state.strain));
    return this.#inFlight < slots ? this.state.nextAt : Infinity;
  }

  start(now: number, gapMs: number): void {
    const doublings = Math.floor(this.state.strain) - this.#halvings - 1;
    const gap = Math.max(gapMs, doublings < 0 ? 0 : FIRST_STRAIN_GAP_MS * 2 ** doublings);
    this.#inFlight++;
    this.holdUntil(now + gap);
  }

  end(): void {
    this.#inFlight--;
  }

  holdUntil(time: number): void {
    this.state.nextAt = Math.max(this.state.nextAt, time);
  }

  answered(now: number): void {
    this.state.strain = Math.max(0, this.state.strain - RECOVERY_PER_ANSWER);
    this.state.pauses = 0;
    this.state.answeredAt = now;
  }

  /** Requests that were already under way tell nothing new, so a burst of failures counts once. */
  struggled(startedAt: number, now: number, pauseMs?: number): void {
    if (pauseMs !== undefined) this.holdUntil(now + pauseMs);
    if (startedAt < this.#slowedAt) return;
    this.#slowedAt = now;
    this.state.strain = Math.min(this.state.strain + 1, this.#halvings + 1 + GAP_DOUBLINGS);
    if (pauseMs !== undefined) this.state.pauses++;
  }

  /** How many it takes to get down to one request at a time. */
  get #halvings(): number {
    return Math.floor(Math.log2(this.concurrency));
  }
}
