import { FetchError } from '../model/failure.js';

/** A request's time limit. It stands still while the request waits for the crawler's own byte budget. */
export class Deadline {
  #leftMs: number;
  #startedAt = 0;
  #timer?: NodeJS.Timeout;
  #error?: FetchError;
  #listener?: (error: FetchError) => void;

  constructor(
    private readonly ms: number,
    private readonly signal: AbortSignal,
  ) {
    this.#leftMs = ms;
    this.#start();
    if (signal.aborted) this.#onAbort();
    else signal.addEventListener('abort', this.#onAbort);
  }

  /** Replaces the earlier listener. It is called at once if the time is up already. */
  onEnd(listener: (error: FetchError) => void): void {
    this.#listener = listener;
    if (this.#error) listener(this.#error);
  }

  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.onEnd(reject);
      work.then(resolve, reject);
    });
  }

  async pauseFor(wait: Promise<void>): Promise<void> {
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#startedAt;
    await wait;
    if (this.#timer) this.#start();
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.signal.removeEventListener('abort', this.#onAbort);
  }

  #start(): void {
    this.#startedAt = performance.now();
    this.#timer = setTimeout(
      () => this.#end(new FetchError('timeout', `No whole response within ${this.ms} ms`, true)),
      Math.max(1, Math.ceil(this.#leftMs)),
    );
  }

  readonly #onAbort = (): void => this.#end(new FetchError('aborted', 'The crawl is stopping'));

  #end(error: FetchError): void {
    this.#error ??= error;
    this.#listener?.(error);
  }
}
