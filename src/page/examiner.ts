import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Settings } from '../model/options.js';
import type { StoredResponse } from '../storage/warc.js';
import { type Packed, type Parsed, pack, parse } from './examine.js';

/** A thread takes a while to start, and more to get up to speed, so a small crawl is better off without. */
const BYTES_BEFORE_THREAD = 1_000_000;
const YOUNG_HEAP_MB = 3;
/** With this many bodies waiting for the thread, the next is packed here. */
const BUSY = 8;

export interface Order {
  response: StoredResponse;
  alsoPack: boolean;
}

type Answer = Parsed & Partial<Packed>;

/** A buffer arrives from another thread as a plain array of bytes. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Parses and packs bodies, with the help of a second core, once a crawl is large enough and that thread is up. */
export class Examiner {
  #bytes = 0;
  #thread?: Worker;
  #isReady = false;
  /** The thread answers in order. */
  readonly #waiting: { resolve(answer: Answer): void; reject(error: unknown): void }[] = [];

  constructor(
    private readonly settings: Settings,
    private mayStartThread: boolean,
  ) {}

  async examine(response: StoredResponse): Promise<Parsed & Packed> {
    this.#bytes += response.body.length;
    if (this.mayStartThread && this.#bytes > BYTES_BEFORE_THREAD) this.#startThread();
    if (!this.#isReady) return Object.assign(parse(response, this.settings), pack(response));
    const alsoPack = this.#waiting.length < BUSY;
    this.#thread?.postMessage({ response, alsoPack } satisfies Order);
    const answer = new Promise<Answer>((resolve, reject) => this.#waiting.push({ resolve, reject }));
    const packed = alsoPack ? undefined : pack(response);
    return Object.assign(await answer, packed);
  }

  async close(): Promise<void> {
    await this.#thread?.terminate();
  }

  #startThread(): void {
    this.mayStartThread = false;
    if (availableParallelism() < 2) return;
    this.#thread = new Worker(createRequire(import.meta.url).resolve('#examiner-thread'), {
      workerData: this.settings,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    this.#thread.on('message', (answer: Answer | 'ready') => {
      if (answer === 'ready') this.#isReady = true;
      else this.#waiting.shift()?.resolve(Object.assign(answer, answer.warc && { warc: asBuffer(answer.warc) }));
    });
    this.#thread.on('error', (error) => {
      this.#isReady = false;
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    });
  }
}
