import { endCrawl, resumeCrawl, startCrawl } from '../engine/loop/lifecycle.js';
import { ConflictError, InputError } from '../model/errors.js';
import { hasCode } from '../model/program.js';
import type { Seed } from '../model/seeds.js';
import type { Ending } from '../model/status.js';
import { findCrawl, readCrawl } from '../storage/crawls.js';
import { blobFolder, crawlKey } from '../storage/keys.js';
import type { CrawlRow } from '../storage/rows.js';
import { update } from '../storage/table.js';
import { type Backend, logFault } from './backend.js';
import { releaseId } from './ids.js';
import type { Order } from './order.js';
import { keepingHeadersHome, underOwner } from './owner.js';
import { Refusal } from './problem.js';
import { repliesFolder } from './reply.js';
import { discardSeedLists, readSeedLists } from './seed-lists.js';

const NOT_LAUNCHED: Ending = { state: 'failed', reason: 'error', message: 'Its depth loop could not be started' };

/** Longer than any call lasts on AWS, so the call that began the run is over. */
const LAUNCH_OVERDUE_MS = 30_000;

export const isBeingDeleted = ({ ended }: CrawlRow): boolean => ended?.reason === 'deleting';

/** Any number of calls with one id, at once or one after another, make one crawl. */
export async function start(backend: Backend, id: string, order: Order): Promise<void> {
  const crawl = (await findCrawl(backend.table, id))?.value ?? (await create(backend, id, order));
  if (!crawl.ended) await launch(backend, crawl);
  else if (crawl.ended.message === NOT_LAUNCHED.message && !isBeingDeleted(crawl)) await relaunch(backend, crawl);
  await discardSeedLists(backend.blobs, order.seedLists);
}

async function create(backend: Backend, id: string, order: Order): Promise<CrawlRow> {
  const { table, blobs, lanes } = backend;
  const program = backend.program?.();
  const hasSeeds = order.seeds.length + order.seedLists.length > 0;
  try {
    return await startCrawl(backend, {
      id,
      lanes,
      trustSeeds: false,
      program: (program && hasCode(program.hooks)) || undefined,
      options: underOwner(backend, order.options),
      seeds: hasSeeds ? seedsOf(backend, order) : (program?.seeds ?? []),
    });
  } catch (error) {
    const rival = await findCrawl(table, id);
    if (rival) return rival.value;
    // A rival has the same body, and so is refused too. After any other fault it may still be at work on these files.
    if (error instanceof InputError) await blobs.remove(blobFolder(id)).then(() => releaseId(table, id));
    throw error;
  }
}

async function relaunch(backend: Backend, crawl: CrawlRow): Promise<void> {
  await resume(backend, crawl, { options: {}, seeds: [], seedLists: [] }).catch((error: unknown) => {
    if (!(error instanceof ConflictError)) throw error;
  });
}

export async function resume(backend: Backend, stored: CrawlRow, order: Order): Promise<void> {
  if (isBeingDeleted(stored)) throw new ConflictError('The crawl is being deleted');
  // Its seeds are let past the guard, so a caller must not add to them.
  if (stored.trustSeeds) throw new Refusal(403, 'This crawl was not started through the API. Resume it in its folder.');
  if (stored.program && !backend.program) {
    throw new ConflictError('This crawl was started with a crawler module, and the owner has taken that away');
  }
  const crawl = await resumeCrawl(backend, {
    id: stored.id,
    options: underOwner(backend, order.options, stored),
    seeds: seedsOf(backend, order, stored),
    retryFailed: order.retryFailed,
  });
  await launch(backend, crawl);
  await discardSeedLists(backend.blobs, order.seedLists);
}

function seedsOf(backend: Backend, { options, seeds, seedLists }: Order, stored?: CrawlRow): AsyncIterable<Seed> {
  async function* all(): AsyncGenerator<Seed> {
    yield* seeds;
    yield* readSeedLists(backend.blobs, seedLists);
  }
  return keepingHeadersHome(backend, options, all(), stored);
}

const hasTicked = ({ grants }: CrawlRow): boolean => grants.some((grant) => grant.sentAt > 0);

async function launch(backend: Backend, crawl: CrawlRow): Promise<void> {
  if (!(await tryLaunch(backend, crawl))) {
    throw new Refusal(503, `The crawl ${crawl.id} is stored, but could not be launched. Resume it to try again.`);
  }
}

/** A run that cannot be launched is ended, since nothing else would ever end it. */
async function tryLaunch(backend: Backend, crawl: CrawlRow): Promise<boolean> {
  if (hasTicked(crawl)) return true;
  try {
    await backend.launch(crawl);
    return true;
  } catch (error) {
    logFault(backend, `Could not launch the crawl ${crawl.id}`, error);
    await endCrawl(backend, crawl.id, crawl.run, NOT_LAUNCHED);
    return false;
  }
}

/** A call may die between storing a run and launching it. Whoever looks at the crawl next makes up for that. */
export async function mended(backend: Backend, crawl: CrawlRow): Promise<CrawlRow> {
  if (crawl.ended || backend.clock.now() - crawl.runStartedAt < LAUNCH_OVERDUE_MS) return crawl;
  return (await tryLaunch(backend, crawl)) ? crawl : (await readCrawl(backend.table, crawl.id)).value;
}

/** The mark comes first, and is one swap, so that a resume either goes before it or is refused. */
export async function remove(backend: Backend, id: string): Promise<void> {
  const crawl = await update<CrawlRow>(backend.table, crawlKey(id), (old) =>
    old?.ended && !isBeingDeleted(old) ? { ...old, ended: { ...old.ended, reason: 'deleting' } } : undefined,
  );
  if (crawl && !crawl.ended) throw new ConflictError('The crawl is running. Stop it before you delete it.');
  await releaseId(backend.table, id);
  await backend.blobs.remove(repliesFolder(id));
  await backend.remove(id);
}
