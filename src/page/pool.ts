// The one pool of threads, for all work on pages that runs no user code. It starts threads once there is enough work to
// pay for them, and ends them when they are idle. The calling thread takes the jobs for which the others have no room.
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { type PoolOrder, PoolThread, type TaskLimits } from './pool-thread.js';

export interface PoolTask<Input, Output> {
  (input: Input): Promise<Output>;
  taskName: string;
  limits?: TaskLimits;
  work(input: Input): Output | Promise<Output>;
}

const MOST_THREADS = Math.min(availableParallelism() - 1, 7);
/** A thread is sent this many jobs ahead, so that it has work while the calling thread is busy. */
const JOBS_PER_THREAD = 24;
/**
 * A thread starts when jobs have taken the calling thread this long, and at least this share of its time. Each further
 * thread has to wait as much longer.
 */
const MS_BEFORE_THREAD = 20;
const SHARE_BEFORE_THREAD = 0.1;

/** How many calls to have under way at once, to keep every core busy. */
export const POOL_CONCURRENCY = (MOST_THREADS + 1) * JOBS_PER_THREAD;

/**
 * Returns a function that runs `work` on whichever thread has room. The task has to be exported by the file
 * `src/NAME.task.ts`, which is where a thread looks for it. Input and output are objects of plain data, and a buffer has
 * to be one of their own fields. A task with `limits` always runs on another thread, which is ended if it breaks them.
 */
export function defineTask<Input extends object, Output extends object>(
  name: string,
  work: (input: Input) => Output | Promise<Output>,
  limits?: TaskLimits,
): PoolTask<Input, Output> {
  const definition = { taskName: name, work, limits };
  const call = (input: Input): Promise<Output> =>
    new Promise((resolve, reject) => pool.add({ task: definition, input, resolve, reject }));
  return Object.assign(call, definition);
}

/** A bundle that was made without the threads' file runs every job on the calling thread. */
function findWorkerFile(): string | undefined {
  try {
    return createRequire(import.meta.url).resolve('#pool-worker');
  } catch {
    return undefined;
  }
}

class Pool {
  readonly #threads = new Set<PoolThread>();
  readonly #queue: PoolOrder[] = [];
  readonly #workerFile = findWorkerFile();
  /** The time that jobs have taken on the calling thread, and when the first of them began. */
  #spent?: { ms: number; since: number };
  #nextTurn?: NodeJS.Immediate;

  add(job: PoolOrder): void {
    if (this.#threads.size === 0 && this.#mayRunHere(job)) {
      this.#runHere(job);
      return;
    }
    this.#queue.push(job);
    this.#handOut();
  }

  #mayRunHere({ task }: PoolOrder): boolean {
    return !task.limits || !this.#workerFile;
  }

  #handOut(): void {
    for (let job = this.#queue[0]; job; job = this.#queue[0]) {
      const thread = this.#threadFor(job);
      if (!thread) break;
      this.#queue.shift();
      try {
        thread.add(job);
      } catch (error) {
        job.reject(error);
      }
    }
    if (this.#queue.length > 0) this.#nextTurn ??= setImmediate(() => this.#takeOne());
  }

  #threadFor(job: PoolOrder): PoolThread | undefined {
    const threads = [...this.#threads].sort((a, b) => a.load - b.load);
    if (this.#mayRunHere(job)) return threads.find(({ isReady, load }) => isReady && load < JOBS_PER_THREAD);
    // The calling thread cannot help with this job, so its core gets a thread too.
    return threads.find(({ load }) => load === 0) ?? this.#startThread(MOST_THREADS + 1);
  }

  /** One job for each turn of the event loop, so that the threads' answers and the network are heard in between. */
  #takeOne(): void {
    this.#nextTurn = undefined;
    const index = this.#queue.findIndex((job) => this.#mayRunHere(job));
    const [job] = index < 0 ? [] : this.#queue.splice(index, 1);
    if (!job) return;
    this.#runHere(job);
    this.#handOut();
  }

  #runHere({ task, input, resolve, reject }: PoolOrder): void {
    const began = performance.now();
    try {
      resolve(task.work(input));
    } catch (error) {
      reject(error);
    }
    const now = performance.now();
    this.#spent ??= { ms: 0, since: began };
    this.#spent.ms += now - began;
    const { ms, since } = this.#spent;
    if (ms < MS_BEFORE_THREAD * (this.#threads.size + 1)) return;
    this.#spent = undefined;
    if (ms >= (now - since) * SHARE_BEFORE_THREAD) this.#startThread(MOST_THREADS);
  }

  #startThread(mostThreads: number): PoolThread | undefined {
    if (!this.#workerFile || this.#threads.size >= mostThreads) return undefined;
    const thread: PoolThread = new PoolThread(this.#workerFile, {
      onRoom: () => this.#handOut(),
      onEnd: (unstarted) => {
        this.#threads.delete(thread);
        this.#queue.unshift(...unstarted);
        this.#handOut();
      },
    });
    this.#threads.add(thread);
    return thread;
  }
}

const pool = new Pool();
