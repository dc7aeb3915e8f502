import { endCrawl, resumeCrawl, startCrawl } from '../engine/loop/lifecycle.js';
import { ConflictError, InputError } from '../model/errors.js';
import { DEFAULTS, type Options, type Settings } from '../model/options.js';
import { hasCode } from '../model/program.js';
import type { Seed } from '../model/seeds.js';
import type { Ending } from '../model/status.js';
import { findCrawl, readCrawl } from '../storage/crawls.js';
import type { CrawlRow } from '../storage/rows.js';
import { type Backend, logFault } from './backend.js';
import { exporterOf, isWriting, readExports } from './export-rows.js';
import { noteStart, settleStart } from './failed-starts.js';
import { checkSeedOrigins, withOwnerOptions } from './owner.js';
import { Refusal } from './problem.js';
import { isBeingDeleted, keepFromRemoval, refuseIfBeingDeleted } from './removal.js';
import type { RunRequest } from './run-request.js';
import { discardSeedLists, readSeedLists } from './seed-lists.js';

const NOT_LAUNCHED: Ending = { state: 'failed', reason: 'error', message: 'Its depth loop could not be started' };

const AS_IT_IS: RunRequest = { options: {}, seeds: [], seedLists: [] };

/** Longer than any call lasts on AWS, so the call that began the run is over. */
const LAUNCH_OVERDUE_MS = 30_000;

/** Any number of calls with one id, at once or one after another, make one crawl. */
export async function start(backend: Backend, id: string, run: RunRequest, schedule?: string): Promise<void> {
  const crawl = (await findCrawl(backend.table, id))?.value ?? (await create(backend, id, run, schedule));
  if (crawl.since && !crawl.ended && !(await keepFromRemoval(backend.table, crawl.since.id))) {
    const message = `The crawl ${crawl.since.id} was deleted just as this one began to consult it`;
    await endCrawl(backend, id, crawl.run, { state: 'failed', reason: 'error', message });
    throw new ConflictError(message);
  }
  if (!crawl.ended) await launch(backend, crawl);
  else if (crawl.ended.message === NOT_LAUNCHED.message && !isBeingDeleted(crawl)) await relaunch(backend, crawl);
  await discardSeedLists(backend.blobs, run.seedLists);
}

async function create(backend: Backend, id: string, run: RunRequest, schedule?: string): Promise<CrawlRow> {
  const { table, lanes } = backend;
  const program = backend.program?.();
  await noteStart(backend, id);
  let crawl: CrawlRow | undefined;
  try {
    const earlier = run.since && (await readEarlier(backend, run.since.id));
    // A caller inherits the earlier crawl's seeds and options. A schedule does not, as its owner may have changed them.
    const inherited = schedule === undefined ? earlier : undefined;
    const cleared = earlier && !inherited && backToDefaults(earlier.settings);
    const hasSeeds = run.seeds.length + run.seedLists.length > 0;
    crawl = await startCrawl(backend, {
      id,
      lanes,
      schedule,
      since: run.since,
      exports: exportsOf(backend, run),
      trustSeeds: false,
      program: (program && hasCode(program.hooks)) || undefined,
      options: { ...cleared, ...withOwnerOptions(backend, run.options, inherited) },
      seeds: hasSeeds || inherited ? seedsOf(backend, run, inherited) : (program?.seeds ?? []),
    });
  } catch (error) {
    crawl = (await findCrawl(table, id))?.value;
    // Another call with this id has the same body, so if the input is bad, it is refused too and the files can go.
    // After any other fault, that call may still be writing them.
    if (!crawl && error instanceof InputError) await settleStart(backend, id);
    if (!crawl) throw error;
  }
  await settleStart(backend, id);
  return crawl;
}

/** Options that take the place of all these settings, so that none of them is inherited. */
function backToDefaults(settings: Settings): Options {
  return { ...Object.fromEntries(Object.keys(settings).map((name) => [name, undefined])), ...DEFAULTS };
}

async function readEarlier({ table }: Backend, id: string): Promise<CrawlRow> {
  const earlier = (await readCrawl(table, id)).value;
  if (!earlier.ended) throw new ConflictError(`The crawl ${id} is running. Wait for its end, or stop it.`);
  checkReusable(earlier);
  return earlier;
}

/** Whether a caller may build on what a crawl has stored, credentials included. */
function checkReusable(crawl: CrawlRow): void {
  refuseIfBeingDeleted(crawl);
  // Its seeds may have private addresses, so a caller must not add to them.
  if (crawl.trustSeeds) throw new Refusal(403, 'This crawl was not started through the API. Use it in its folder.');
}

async function relaunch(backend: Backend, crawl: CrawlRow): Promise<void> {
  await resume(backend, crawl).catch((error: unknown) => {
    if (!(error instanceof ConflictError)) throw error;
  });
}

export async function resume(backend: Backend, stored: CrawlRow, run: RunRequest = AS_IT_IS): Promise<void> {
  checkReusable(stored);
  if (stored.program && !backend.program) {
    throw new ConflictError('This crawl was started with a crawler module, and the owner has taken that away');
  }
  if ((await readExports(backend, stored.id)).some(isWriting)) {
    throw new ConflictError('An export of the crawl is being written. Resume it when that is done.');
  }
  const crawl = await resumeCrawl(backend, {
    id: stored.id,
    options: withOwnerOptions(backend, run.options, stored),
    seeds: seedsOf(backend, run, stored),
    retryFailed: run.retryFailed,
    exports: exportsOf(backend, run),
  });
  await launch(backend, crawl);
  await discardSeedLists(backend.blobs, run.seedLists);
}

function exportsOf(backend: Backend, { exports }: RunRequest): CrawlRow['exports'] {
  if (exports?.length) exporterOf(backend);
  return exports as CrawlRow['exports'];
}

function seedsOf(backend: Backend, { options, seeds, seedLists }: RunRequest, stored?: CrawlRow): AsyncIterable<Seed> {
  async function* all(): AsyncGenerator<Seed> {
    yield* seeds;
    yield* readSeedLists(backend.blobs, seedLists);
  }
  return checkSeedOrigins(backend, options, all(), stored);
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
export async function launchIfOverdue(backend: Backend, crawl: CrawlRow): Promise<CrawlRow> {
  if (crawl.ended || backend.clock.now() - crawl.runStartedAt < LAUNCH_OVERDUE_MS) return crawl;
  return (await tryLaunch(backend, crawl)) ? crawl : (await readCrawl(backend.table, crawl.id)).value;
}
