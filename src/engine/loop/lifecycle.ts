import { isDeepStrictEqual } from 'node:util';
import { sum } from '../../model/counts.js';
import { ConflictError, InputError } from '../../model/errors.js';
import { DEFAULTS, type Options, type Settings } from '../../model/options.js';
import { ROUNDS_PER_RUN } from '../../model/queued-url.js';
import type { Seeds } from '../../model/seeds.js';
import type { Ending } from '../../model/status.js';
import { FORMAT } from '../../model/version.js';
import { resumeWith } from '../../policy/resume.js';
import { findCrawl, readCrawl, readLanes } from '../../storage/crawls.js';
import { crawlKey, frontierPartition, seedListKey } from '../../storage/keys.js';
import type { Ports, Row, Table } from '../../storage/ports.js';
import type { Grant, Since } from '../../storage/rows.js';
import { type CrawlRow, JOB_DEPTH, type Job } from '../../storage/rows.js';
import { update } from '../../storage/table.js';
import type { ChunkRow } from '../frontier/chunks.js';
import { parkedPrefix, toChunks } from '../frontier/chunks.js';
import type { ClosingJob } from '../jobs/scanning.js';
import { closingQueue, openingQueue } from '../jobs/scanning.js';
import { inherit } from '../recrawl/inherit.js';
import { clearCrawl } from './delete.js';
import { lastActiveAt } from './ending.js';
import type { StoredSeeds } from './store-seeds.js';
import { storeSeeds } from './store-seeds.js';

type CrawlStore = Pick<Ports, 'table' | 'blobs' | 'clock' | 'earlierStore'>;

export interface Start
  extends Pick<CrawlRow, 'id' | 'lanes' | 'trustSeeds' | 'program' | 'programHash' | 'exports' | 'schedule'> {
  options: Options;
  seeds: Seeds;
  /** An ended crawl to consult. Its options are the defaults, and so are its seeds. */
  since?: Pick<Since, 'id' | 'folder' | 'replay'>;
  /** Remove whatever is stored under the id, once the new seeds are known to be good. */
  replace?: boolean;
}

export interface Resume extends Pick<CrawlRow, 'id' | 'program' | 'programHash' | 'exports'> {
  options: Options;
  seeds: Seeds;
  retryFailed?: boolean;
}

/** What `retryFailed` forces: a state, and two reasons for skipping that may pass. */
const WORTH_A_RETRY = ['failed', 'passed-over', 'crawl-delay'];

const NO_GRANT: Grant = { turn: 0, run: 0, sentAt: 0, depthLimit: 0, requestLimit: 0, foundLimit: 0, news: 0 };

/** Injects the seeds and then creates the crawl, so that no crawl exists without them. The depth loop does the rest. */
export async function startCrawl(place: CrawlStore, start: Start): Promise<CrawlRow> {
  const { table, blobs, clock } = place;
  const { id, lanes, trustSeeds, program, programHash, exports, schedule } = start;
  const taken = new ConflictError(`There is a crawl ${JSON.stringify(id)} already`);
  if (!start.replace && (await findCrawl(table, id))) throw taken;
  const {
    since,
    options,
    seeds: given,
  } = start.since ? await inherit(place.earlierStore ?? place, start.since, start) : { ...start, since: undefined };
  const settings = withDefaults(options);
  const seeds = await storeSeeds(blobs, id, given, settings);
  if (seeds.count === 0) throw new InputError('There is nothing to crawl: give at least one seed URL');
  if (start.replace) await clearCrawl(place, start, ['segments/', 'robots/']);
  const now = clock.now();
  const crawl: CrawlRow = {
    ...{ format: FORMAT, id, settings, lanes, trustSeeds, program, programHash, exports, schedule, since },
    ...{ seeds: seeds.first, seedCount: seeds.count, listsSeeds: true },
    ...{ createdAt: now, run: 0, runStartedAt: now, requestsBeforeRun: 0, depth: JOB_DEPTH },
    grants: Array.from({ length: lanes }, () => NO_GRANT),
  };
  await table.put(rowsToOpen(crawl, seeds, []));
  const stored = await update<CrawlRow>(table, crawlKey(id), (old) => (old ? undefined : crawl));
  if (stored?.createdAt !== now) throw taken;
  return stored;
}

export async function resumeCrawl(place: CrawlStore, resume: Resume): Promise<CrawlRow> {
  const { table, blobs, clock } = place;
  const { id, retryFailed, programHash } = resume;
  const before = (await readCrawl(table, id)).value;
  const running = new ConflictError('The crawl is running. Stop it, or wait for its end, before you resume it.');
  if (!before.ended) throw running;
  if (before.ended.reason === 'deleting') throw new ConflictError('The crawl is being deleted');
  const { settings, rejudge, lifted } = resumeWith(before.settings, resume.options);
  const seeds = await storeSeeds(blobs, id, resume.seeds, settings);

  const run = before.run + 1;
  const hasNewSession =
    before.ended.reason === 'logged-out' || !isDeepStrictEqual(before.settings.headers, settings.headers);
  const isOtherModule = programHash !== undefined && (before.programHash ?? programHash) !== programHash;
  const crawl: CrawlRow = {
    ...before,
    settings,
    program: resume.program ?? before.program,
    programHash: programHash ?? before.programHash,
    moduleChanged: isOtherModule || before.moduleChanged,
    headersRun: hasNewSession ? run : before.headersRun,
    since: await stillThere(place, before),
    exports: resume.exports ?? before.exports,
    run,
    runStartedAt: clock.now(),
    requestsBeforeRun: sum((await readLanes(table, before)).map((lane) => lane.tally.requests)),
    msBeforeRun: (before.msBeforeRun ?? 0) + before.ended.at - before.runStartedAt,
    wanted: undefined,
    ended: undefined,
    lastRun: { run: before.run, runStartedAt: before.runStartedAt, ended: before.ended },
    depth: JOB_DEPTH,
    grants: before.grants.map((grant) => ({ ...grant, sentAt: 0 })),
  };
  const force = retryFailed ? [...WORTH_A_RETRY, ...lifted] : lifted;
  const rescan: Job = { kind: 'rescan', round: run * ROUNDS_PER_RUN, force, rejudge, mend: retryFailed };
  const unparking = await Promise.all(before.grants.map((_, lane) => rowsToUnpark(table, crawl, lane)));
  await table.put([...rowsToOpen(crawl, seeds, rejudge || force.length > 0 ? [rescan] : []), ...unparking.flat()]);
  // The depth loop may still add its usage to the row of a run that has ended.
  const stored = await update<CrawlRow>(table, crawlKey(id), (old) =>
    old?.run === before.run && old.ended?.reason !== 'deleting' ? { ...crawl, usage: old.usage } : undefined,
  );
  if (stored?.runStartedAt !== crawl.runStartedAt) throw running;
  return crawl;
}

/** A crawl needs the earlier one until it has finished. From then on it stands alone. */
async function stillThere({ table, earlierStore }: CrawlStore, { since, ended }: CrawlRow): Promise<Since | undefined> {
  if (!since || since.isGone) return since;
  const store = since.folder === undefined ? { table } : earlierStore;
  const earlier = store && (await findCrawl(store.table, since.id));
  if (earlier?.value.createdAt === since.createdAt) return since;
  if (ended?.state === 'finished') return { ...since, isGone: true };
  throw new ConflictError(
    `The earlier crawl ${since.folder ?? since.id}, which this one needs until it has finished, is gone`,
  );
}

/** An option that is given as `undefined` goes back to its default. */
const withDefaults = (options: Options): Settings => ({ ...DEFAULTS, ...JSON.parse(JSON.stringify(options)) });

/** The jobs with which a run begins and, in a recrawl, ends. */
function rowsToOpen({ id, lanes, run, since }: CrawlRow, seeds: StoredSeeds, more: Job[]): Row<object>[] {
  const seedJobs = seeds.lists.map(({ blob, isForced }, i): Job => {
    return { kind: 'seeds', blob, round: run * ROUNDS_PER_RUN, step: i === 0 || isForced ? 'both' : 'register' };
  });
  const closing: ClosingJob[] = since && !since.replay ? [{ kind: 'sample' }, { kind: 'sweep' }] : [];
  return [
    ...seeds.lists.map(({ blob }) => ({ ...seedListKey(id, blob), value: { blob }, version: 1 })),
    ...[...seedJobs, ...more].flatMap((job, i) => toChunks(id, `run${run}`, openingQueue(i % lanes), job)),
    ...closing.flatMap((job) => toChunks(id, `run${run}`, closingQueue(0, job), job)),
  ];
}

async function rowsToUnpark(table: Table, { id, run }: CrawlRow, lane: number): Promise<ChunkRow[]> {
  const [parked] = await table.query({ pk: frontierPartition(id, lane), prefix: parkedPrefix(), limit: 1 });
  return parked ? toChunks(id, `run${run}`, openingQueue(lane), { kind: 'unpark' }) : [];
}

/** The workers commit what they have fetched, and then the depth loop ends the crawl. */
export async function stopCrawl({ table }: Pick<Ports, 'table'>, id: string): Promise<void> {
  await readCrawl(table, id);
  const wanted: Ending = { state: 'stopped', reason: 'requested' };
  await update<CrawlRow>(table, crawlKey(id), (crawl) =>
    crawl && !crawl.ended && !crawl.wanted ? { ...crawl, wanted } : undefined,
  );
}

/** Ends a run whose depth loop is gone. Turns that are still out are settled by the next resume. */
export async function endCrawl({ table, clock }: CrawlStore, id: string, run: number, ending: Ending): Promise<void> {
  const stored = ending.reason === 'killed' ? (await findCrawl(table, id))?.value : undefined;
  const at = stored ? lastActiveAt(stored, await readLanes(table, stored)) : clock.now();
  await update<CrawlRow>(table, crawlKey(id), (crawl) =>
    crawl?.run === run && !crawl.ended ? { ...crawl, wanted: undefined, ended: { ...ending, at } } : undefined,
  );
}
