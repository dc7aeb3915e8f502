import { Worker } from 'node:worker_threads';
import { fromParcel, isIntact, type TaskAnswer, type TaskCall, toParcel } from './pool-message.js';

export interface TaskLimits {
  ms: number;
  /** By how much the process may grow while the task runs. A limit on the heap would not count buffers. */
  megabytes: number;
}

export interface PoolOrder {
  task: { taskName: string; limits?: TaskLimits; work(input: object): object | Promise<object> };
  input: object;
  resolve(output: object): void;
  reject(error: unknown): void;
}

export interface ThreadEvents {
  onRoom(): void;
  /** The thread is gone, and had not begun these jobs. */
  onEnd(unstarted: PoolOrder[]): void;
}

/** With less, a page outlives its collections. With more, bodies that are done with wait longer to be freed. */
const YOUNG_HEAP_MB = 12;
const WATCH_MS = 100;
const IDLE_MS = 10_000;

/** One thread of the pool. It does its jobs in order, and keeps the process alive only while it has some. */
export class PoolThread {
  isReady = false;
  readonly #jobs: PoolOrder[] = [];
  readonly #worker: Worker;
  readonly #idleTimer = setTimeout(() => this.load === 0 && this.#end(), IDLE_MS).unref();
  #watchTimer?: NodeJS.Timeout;

  constructor(
    file: string,
    private readonly events: ThreadEvents,
  ) {
    this.#worker = new Worker(file, { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB } });
    this.#worker.on('message', (answer: TaskAnswer) => this.#receive(answer));
    this.#worker.on('error', (error) => this.#end(error));
    this.#worker.unref();
  }

  get load(): number {
    return this.#jobs.length;
  }

  add(job: PoolOrder): void {
    const input = toParcel(job.input);
    this.#worker.postMessage({ name: job.task.taskName, input } satisfies TaskCall, Object.values(input.buffers));
    if (this.#jobs.push(job) > 1) return;
    this.#worker.ref();
    this.#watch();
  }

  #receive(answer: TaskAnswer): void {
    if (answer === 'ready') this.isReady = true;
    else if ('error' in answer) this.#jobs.shift()?.reject(answer.error);
    else this.#jobs.shift()?.resolve(fromParcel(answer.output));
    this.#watch();
    this.events.onRoom();
    if (this.load > 0) return;
    this.#worker.unref();
    this.#idleTimer.refresh();
  }

  /** Holds the job that is running now to its limits. */
  #watch(): void {
    clearInterval(this.#watchTimer);
    const limits = this.#jobs[0]?.task.limits;
    if (!limits) return;
    const mostBytes = process.memoryUsage.rss() + limits.megabytes * 1e6;
    // Ticks are counted, so that a pause of the whole process is not held against the job.
    let ms = 0;
    this.#watchTimer = setInterval(() => {
      ms += WATCH_MS;
      if (ms > limits.ms) this.#end(new Error(`It takes longer than ${limits.ms / 1000} s`));
      else if (process.memoryUsage.rss() > mostBytes) this.#end(new Error(`It needs more than ${limits.megabytes} MB`));
    }, WATCH_MS);
  }

  #end(error?: Error): void {
    clearInterval(this.#watchTimer);
    clearTimeout(this.#idleTimer);
    void this.#worker.removeAllListeners('message').terminate();
    this.#jobs.shift()?.reject(error);
    const unstarted = this.#jobs.splice(0);
    for (const job of unstarted) if (!isIntact(job.input)) job.reject(new Error('Its thread ended before it began'));
    this.events.onEnd(unstarted.filter(({ input }) => isIntact(input)));
  }
}
