import { FetchError } from '../model/failure.js';

/** Lets work through in order: so much at once, and with a gap between starts. */
export class Gate {
  gapMs = 0;
  #inside = 0;
  #startedAt = -Infinity;
  #timer?: NodeJS.Timeout;
  readonly #waiting = new Set<() => void>();

  constructor(private readonly width: number) {}

  async pass<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    await this.#enter(signal);
    try {
      return await work();
    } finally {
      this.#inside--;
      this.#admit();
    }
  }

  #enter(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const enter = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      const leave = (): void => {
        this.#waiting.delete(enter);
        this.#admit();
        reject(new FetchError('aborted', 'The request is no longer wanted'));
      };
      if (signal.aborted) return leave();
      signal.addEventListener('abort', leave);
      this.#waiting.add(enter);
      this.#admit();
    });
  }

  #admit(): void {
    clearTimeout(this.#timer);
    for (const enter of this.#waiting) {
      if (this.#inside >= this.width) return;
      const waitMs = this.#startedAt + this.gapMs - performance.now();
      if (waitMs > 0) {
        this.#timer = setTimeout(() => this.#admit(), waitMs);
        return;
      }
      this.#waiting.delete(enter);
      this.#inside++;
      this.#startedAt = performance.now();
      enter();
    }
  }
}
