import { type Backend, logFault } from '../api/backend.js';
import { isBeingDeleted } from '../api/runs.js';
import { SEED_LISTS } from '../api/seed-lists.js';
import { deleteCrawl, endCrawl } from '../engine/loop/lifecycle.js';
import type { CrawlStatus } from '../model/status.js';
import { CRAWLS } from '../storage/keys.js';
import { type Store, systemClock } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { scan } from '../storage/table.js';
import { LOCAL_LANES, runLoop } from './loop.js';

export interface LocalTerms extends Pick<Backend, 'owner' | 'program' | 'log'> {
  onEnd?(status: CrawlStatus): void;
}

export interface LocalBackend extends Backend {
  /** Stops the crawls, resumably, and waits for them. */
  close(): Promise<void>;
}

/** Runs crawls side by side in this process, which must be the only one that writes to the store. */
export async function openLocalBackend({ table, blobs }: Store, terms: LocalTerms): Promise<LocalBackend> {
  const tasks = new Map<Promise<unknown>, AbortController>();
  const launchedRuns = new Map<string, number>();
  let isClosing = false;

  function inBackground(what: string, work: (signal: AbortSignal) => Promise<unknown>): void {
    const controller = new AbortController();
    if (isClosing) controller.abort();
    const task: Promise<unknown> = work(controller.signal)
      .catch((error: unknown) => logFault(backend, `${what} failed`, error))
      .finally(() => tasks.delete(task));
    tasks.set(task, controller);
  }

  const backend: LocalBackend = {
    ...terms,
    table,
    blobs,
    clock: systemClock,
    lanes: LOCAL_LANES,
    async launch({ id, run }) {
      if (run <= (launchedRuns.get(id) ?? -1)) return;
      launchedRuns.set(id, run);
      const hooks = terms.program?.().hooks;
      inBackground(`The crawl ${id}`, (signal) => runLoop(backend, id, { hooks, signal }).then(terms.onEnd));
    },
    async remove(id) {
      launchedRuns.delete(id);
      inBackground(`Deleting ${id}`, (signal) => deleteCrawl(backend, id, () => !signal.aborted));
    },
    async close() {
      isClosing = true;
      for (const controller of tasks.values()) controller.abort();
      while (tasks.size > 0) await Promise.all(tasks.keys());
    },
  };
  await recover(backend);
  return backend;
}

/** Settles what a process that was killed left half done. */
async function recover(backend: Backend): Promise<void> {
  await backend.blobs.remove(SEED_LISTS);
  for await (const rows of scan<CrawlRow>(backend.table, { pk: CRAWLS, limit: 100 })) {
    for (const { value: crawl } of rows) {
      if (!crawl.ended) await endCrawl(backend, crawl.id, crawl.run, { state: 'stopped', reason: 'killed' });
      else if (isBeingDeleted(crawl)) await backend.remove(crawl.id);
    }
  }
}
