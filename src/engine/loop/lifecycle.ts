import pMap from 'p-map';
import { sum } from '../../model/counts.js';
import { ConflictError, InputError } from '../../model/errors.js';
import { DEFAULTS, type Options, type Settings } from '../../model/options.js';
import { ROUNDS_PER_RUN } from '../../model/queued-url.js';
import type { Seeds } from '../../model/seeds.js';
import type { Ending } from '../../model/status.js';
import { FORMAT } from '../../model/version.js';
import { resumeWith } from '../../policy/resume.js';
import { findCrawl, readCrawl, readLanes } from '../../storage/crawls.js';
import { blobFolder, crawlKey, partitionsOf, SHARDS } from '../../storage/keys.js';
import type { Ports, Store, Table } from '../../storage/ports.js';
import { type CrawlRow, JOB_DEPTH, type Job } from '../../storage/rows.js';
import { nextVersion, scan, update } from '../../storage/table.js';
import { jobRow } from '../frontier/work.js';
import { storeSeeds } from './store-seeds.js';

type Place = Pick<Ports, 'table' | 'blobs' | 'clock'>;

export interface Start
  extends Pick<CrawlRow, 'id' | 'lanes' | 'trustSeeds' | 'program' | 'exports' | 'schedule' | 'since'> {
  options: Options;
  seeds: Seeds;
  /** Remove whatever is stored under the id, once the new seeds are known to be good. */
  replace?: boolean;
}

export interface Resume extends Pick<CrawlRow, 'id' | 'program' | 'exports'> {
  options: Options;
  seeds: Seeds;
  retryFailed?: boolean;
}

/** What `retryFailed` forces: a state, and two reasons for skipping that may pass. */
const WORTH_A_RETRY = ['failed', 'passed-over', 'crawl-delay'];

/** Injects the seeds and then creates the crawl, so that no crawl exists without them. The depth loop does the rest. */
export async function startCrawl({ table, blobs, clock }: Place, start: Start): Promise<CrawlRow> {
  const { id, lanes, trustSeeds, program, options } = start;
  const taken = new ConflictError(`There is a crawl ${JSON.stringify(id)} already`);
  if (!start.replace && (await findCrawl(table, id))) throw taken;
  const seeds = await storeSeeds(blobs, id, start.seeds);
  if (seeds.count === 0) throw new InputError('There is nothing to crawl: give at least one seed URL');
  if (start.replace) await clear({ table, blobs }, start);
  const now = clock.now();
  const crawl: CrawlRow = {
    format: FORMAT,
    id,
    settings: { ...DEFAULTS, ...options } as Settings,
    lanes,
    seeds: seeds.first,
    seedCount: seeds.count,
    trustSeeds,
    program,
    exports: start.exports,
    schedule: start.schedule,
    since: start.since,
    createdAt: now,
    run: 0,
    runStartedAt: now,
    requestsBeforeRun: 0,
    depth: JOB_DEPTH,
    grants: Array.from({ length: lanes }, () => ({
      turn: 0,
      run: 0,
      sentAt: 0,
      depthLimit: 0,
      requestLimit: 0,
      news: 0,
    })),
  };
  await table.put(seeds.blobs.map((blob) => jobRow(crawl, { kind: 'seeds', blob, round: 0 })));
  const stored = await update<CrawlRow>(table, crawlKey(id), (old) => (old ? undefined : crawl));
  if (stored?.createdAt !== now) throw taken;
  return stored;
}

export async function resumeCrawl({ table, blobs, clock }: Place, resume: Resume): Promise<CrawlRow> {
  const { id } = resume;
  const row = await readCrawl(table, id);
  const running = new ConflictError('The crawl is running. Stop it, or wait for its end, before you resume it.');
  if (!row.value.ended) throw running;
  if (row.value.ended.reason === 'deleting') throw new ConflictError('The crawl is being deleted');
  const { settings, rejudge, lifted } = resumeWith(row.value.settings, resume.options);
  const seeds = await storeSeeds(blobs, id, resume.seeds);

  const run = row.value.run + 1;
  const round = run * ROUNDS_PER_RUN;
  const force = resume.retryFailed ? [...WORTH_A_RETRY, ...lifted] : lifted;
  const jobs = seeds.blobs.map((blob): Job => ({ kind: 'seeds', blob, round }));
  for (let shard = 0; shard < SHARDS && (rejudge || force.length > 0); shard++) {
    jobs.push({ kind: 'rescan', shard, round, force, rejudge });
  }
  await table.put(jobs.map((job) => jobRow(row.value, job)));

  const crawl: CrawlRow = {
    ...row.value,
    settings,
    program: resume.program ?? row.value.program,
    exports: resume.exports ?? row.value.exports,
    run,
    runStartedAt: clock.now(),
    requestsBeforeRun: sum((await readLanes(table, row.value)).map((lane) => lane.tally.requests)),
    wanted: undefined,
    ended: undefined,
    lastRun: { run: row.value.run, runStartedAt: row.value.runStartedAt, ended: row.value.ended },
    depth: JOB_DEPTH,
    grants: row.value.grants.map((grant) => ({ ...grant, sentAt: 0 })),
  };
  const [written] = await table.swap([nextVersion(row, row, crawl)]);
  if (!written && (await readCrawl(table, id)).value.runStartedAt !== crawl.runStartedAt) throw running;
  return crawl;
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
export async function endCrawl({ table, clock }: Place, id: string, run: number, ending: Ending): Promise<void> {
  await update<CrawlRow>(table, crawlKey(id), (crawl) =>
    crawl?.run === run && !crawl.ended
      ? { ...crawl, wanted: undefined, ended: { ...ending, at: clock.now() } }
      : undefined,
  );
}

/** Removes an ended crawl. Its own row goes last, so if `goOn` breaks this off, another call does the rest. */
export async function deleteCrawl(store: Store, id: string, goOn: () => boolean = () => true): Promise<boolean> {
  const crawl = (await findCrawl(store.table, id))?.value;
  if (crawl && !(await deleteRows(store.table, crawl, goOn))) return false;
  await store.blobs.remove(blobFolder(id));
  await store.table.delete([crawlKey(id)]);
  return true;
}

async function deleteRows(
  table: Table,
  { id, lanes }: Pick<CrawlRow, 'id' | 'lanes'>,
  goOn = (): boolean => true,
): Promise<boolean> {
  const emptied = await pMap(
    partitionsOf(id, lanes),
    async (pk) => {
      for await (const rows of scan(table, { pk, limit: 2000 })) {
        await table.delete(rows);
        if (!goOn()) return false;
      }
      return true;
    },
    { concurrency: 4 },
  );
  return emptied.every(Boolean);
}

/** Makes room for a new crawl of the same id, whose seeds are stored already. The row goes first: half a crawl is none. */
async function clear({ table, blobs }: Store, crawl: Pick<CrawlRow, 'id' | 'lanes'>): Promise<void> {
  await table.delete([crawlKey(crawl.id)]);
  await deleteRows(table, crawl);
  for (const folder of ['segments/', 'robots/']) await blobs.remove(blobFolder(crawl.id) + folder);
}
