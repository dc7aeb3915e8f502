import { type Backend, logFault } from '../api/backend.js';
import { isWriting, readExports } from '../api/export-rows.js';
import { isBeingDeleted } from '../api/removal.js';
import { resume } from '../api/runs.js';
import { SEED_LISTS } from '../api/seed-lists.js';
import { deleteCrawl } from '../engine/loop/delete.js';
import { endCrawl } from '../engine/loop/lifecycle.js';
import { readStatus } from '../engine/loop/status.js';
import type { CrawlStatus } from '../model/status.js';
import { readCrawl } from '../storage/crawls.js';
import { CRAWLS } from '../storage/keys.js';
import { type Key, type Store, systemClock } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { getOne, scan, update } from '../storage/table.js';
import { announce } from './announce.js';
import { LOCAL_LANES, type LoopOptions, runLoop } from './loop.js';
import { LocalExports } from './serve/local-exports.js';

export interface LocalTerms extends Pick<Backend, 'owner' | 'program' | 'log'> {
  /** Is called for each end at least once, if need be by the next process. */
  onEnd?(status: CrawlStatus): void;
  /** The folder to write `exports` into. Without it, they are refused. */
  folder?: string;
}

export interface LocalBackend extends Backend {
  /** Resumes the crawls that were running when the last process ended, and announces the ends that it could not. */
  takeOver(): Promise<void>;
  /** Stops the crawls, for the next process to take over, and waits for them. */
  close(): Promise<void>;
}

/** This row stands from a run's launch until its end has been announced, so a kill leaves it behind. */
interface OpenRun {
  /** The run ended only because its process did. */
  isCutShort: boolean;
}

const openRunKey = (id: string): Key => ({ pk: 'open-runs', sk: id });

/** Runs crawls side by side in this process, which must be the only one that writes to the store. */
export async function openLocalBackend({ table, blobs }: Store, terms: LocalTerms): Promise<LocalBackend> {
  const tasks = new Map<Promise<unknown>, AbortController>();
  const launchedRuns = new Map<string, number>();
  const exports = terms.folder === undefined ? undefined : new LocalExports({ table, blobs }, terms.folder);
  let isClosing = false;

  function inBackground(what: string, work: (signal: AbortSignal) => Promise<unknown>): void {
    const controller = new AbortController();
    if (isClosing) controller.abort();
    const task: Promise<unknown> = work(controller.signal)
      .catch((error: unknown) => error === controller.signal.reason || logFault(backend, `${what} failed`, error))
      .finally(() => tasks.delete(task));
    tasks.set(task, controller);
  }

  async function runToEnd({ id, run }: CrawlRow, signal: AbortSignal): Promise<void> {
    await update<OpenRun>(table, openRunKey(id), () => ({ isCutShort: signal.aborted }));
    const hooks = terms.program?.().hooks;
    const beforeAnnouncing: LoopOptions['beforeAnnouncing'] = async () => exports?.write({ crawl: id, run }, signal);
    const status = await runLoop(backend, id, { hooks, signal, beforeAnnouncing }).catch((error: unknown) => {
      // A shutdown has cut the exports short. The next process completes them, and then announces the end.
      if (error === signal.reason) throw error;
      logFault(backend, `The crawl ${id} failed`, error);
      return readStatus(table, id);
    });
    terms.onEnd?.(status);
    const open = await getOne<OpenRun>(table, openRunKey(id));
    const awaitsTakeOver = open?.value.isCutShort && status.reason === 'requested';
    const isResumed = (launchedRuns.get(id) ?? run) > run;
    if (!isResumed && !awaitsTakeOver) await table.delete([openRunKey(id)]);
  }

  /** Announces the end of a run that an earlier process left unannounced. */
  async function announceLate({ id, run }: CrawlRow, signal: AbortSignal): Promise<void> {
    const told = { exports: await exports?.write({ crawl: id, run }, signal), hooks: terms.program?.().hooks };
    const status = await announce((await readCrawl(table, id)).value, await readStatus(table, id), told);
    terms.onEnd?.(status);
    if (!launchedRuns.has(id)) await table.delete([openRunKey(id)]);
  }

  const backend: LocalBackend = {
    ...terms,
    table,
    blobs,
    clock: systemClock,
    lanes: LOCAL_LANES,
    async launch(crawl) {
      if (crawl.run <= (launchedRuns.get(crawl.id) ?? -1)) return;
      launchedRuns.set(crawl.id, crawl.run);
      inBackground(`The end of ${crawl.id}`, (signal) => runToEnd(crawl, signal));
    },
    exporter: exports && {
      launch: async (crawl, exportJob) =>
        inBackground(`An export of ${crawl}`, (signal) => exports.write({ crawl, exportJob }, signal)),
      locationOf: (crawl) => exports.locationOf(crawl),
    },
    async remove(id) {
      launchedRuns.delete(id);
      await table.delete([openRunKey(id)]);
      inBackground(`Deleting ${id}`, async (signal) => {
        await exports?.delete(id);
        await deleteCrawl(backend, id, () => !signal.aborted);
      });
    },
    async takeOver() {
      for await (const crawl of crawlsIn(backend)) {
        const { id } = crawl;
        const open = launchedRuns.has(id) ? undefined : await getOne<OpenRun>(table, openRunKey(id));
        if (!open) continue;
        if (open.value.isCutShort && crawl.ended?.state === 'stopped') {
          await resume(backend, crawl).catch((error: unknown) => logFault(backend, `Resuming ${id} failed`, error));
        }
        if (!launchedRuns.has(id)) inBackground(`Announcing ${id}`, (signal) => announceLate(crawl, signal));
      }
    },
    async close() {
      isClosing = true;
      for await (const { id, ended } of crawlsIn(backend)) if (!ended) await markCutShort(backend, id);
      for (const controller of tasks.values()) controller.abort();
      while (tasks.size > 0) await Promise.all(tasks.keys());
    },
  };
  await recover(backend);
  return backend;
}

async function* crawlsIn({ table }: Store): AsyncGenerator<CrawlRow> {
  for await (const rows of scan<CrawlRow>(table, { pk: CRAWLS, limit: 100 })) yield* rows.map((row) => row.value);
}

/** A crawl that someone has asked to stop is to stay stopped. */
async function markCutShort({ table }: Store, id: string): Promise<void> {
  const { stopping } = await readStatus(table, id);
  await update<OpenRun>(table, openRunKey(id), () => ({ isCutShort: !stopping }));
}

/** Settles what a process that was killed left half done. */
async function recover(backend: Backend): Promise<void> {
  await backend.blobs.remove(SEED_LISTS);
  for await (const crawl of crawlsIn(backend)) {
    for (const { job } of (await readExports(backend, crawl.id)).filter(isWriting)) {
      await backend.exporter?.launch(crawl.id, job);
    }
    if (isBeingDeleted(crawl)) await backend.remove(crawl.id);
    if (crawl.ended) continue;
    await markCutShort(backend, crawl.id);
    await endCrawl(backend, crawl.id, crawl.run, { state: 'stopped', reason: 'killed' });
  }
}
