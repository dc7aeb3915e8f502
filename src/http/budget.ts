/** One body's part of the budget. */
export interface Share {
  /** Returns a promise, to be awaited before reading on, only if the budget is spent. */
  grow(bytes: number): Promise<void> | undefined;
  resize(bytes: number): void;
  release(): void;
}

/** Bodies smaller than this never wait, so that a few huge ones hold up no ordinary page. */
const SMALL_BYTES = 512 * 1024;

/** Bounds the bytes that bodies take up together. The oldest large body may always go on, so none waits for ever. */
export class ByteBudget {
  #used = 0;
  readonly #large = new Set<Share>();
  readonly #waiting = new Map<Share, () => void>();

  constructor(
    private readonly limit: number,
    private readonly onSpent: () => void = () => {},
  ) {}

  get isSpent(): boolean {
    return this.#used > this.limit;
  }

  open(): Share {
    let size = 0;
    const share: Share = {
      grow: (bytes) => {
        size += bytes;
        this.#used += bytes;
        if (size < SMALL_BYTES) return undefined;
        this.#large.add(share);
        if (this.#mayGoOn(share)) return undefined;
        this.onSpent();
        return new Promise((resolve) => this.#waiting.set(share, resolve));
      },
      resize: (bytes) => {
        this.#used += bytes - size;
        size = bytes;
        this.#wake();
      },
      release: () => {
        this.#large.delete(share);
        this.#waiting.get(share)?.();
        this.#waiting.delete(share);
        share.resize(0);
      },
    };
    return share;
  }

  #mayGoOn(share: Share): boolean {
    return !this.isSpent || this.#large.values().next().value === share;
  }

  #wake(): void {
    for (const [share, resume] of this.#waiting) {
      if (!this.#mayGoOn(share)) continue;
      this.#waiting.delete(share);
      resume();
    }
  }
}
