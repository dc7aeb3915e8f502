import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { clearCrawl } from '../engine/loop/delete.js';
import { endCrawl, resumeCrawl, startCrawl } from '../engine/loop/lifecycle.js';
import type { Hooks } from '../model/definition.js';
import { ConflictError, InputError } from '../model/errors.js';
import { hasCode, type Program } from '../model/program.js';
import { digest } from '../model/request.js';
import type { CrawlStatus } from '../model/status.js';
import { findCrawl, readCrawl } from '../storage/crawls.js';
import { FOLDER_CRAWL, hasStore } from '../storage/folder-layout.js';
import { type Store, systemClock } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { Folder } from './folder.js';
import { loadCrawler } from './load-crawler.js';
import { LOCAL_LANES, type LoopOptions, runLoop } from './loop.js';
import { MemoryBlobs } from './memory-blobs.js';
import { MemoryTable } from './memory-table.js';
import { crawlsIn, finishRefresh } from './refresh.js';

export interface Storage {
  /** The folder to keep the crawl in. Without it the crawl runs in memory, and leaves no files. */
  out?: string;
  /** Go on with the crawl in `out`, or start it if there is none yet. */
  resume?: boolean;
  /** Replace the crawl in `out`. No other file is touched. */
  overwrite?: boolean;
  /** With `resume`: force every failed request. */
  retryFailed?: boolean;
  /** The folder of an earlier crawl. Its seeds, options and module are the defaults, and only what changed is fetched. */
  since?: string;
  /** Like `since`, with no network at all: handlers run on the pages that this folder holds. */
  replay?: string;
  /** Crawl again, `since` the crawl in `out`, and replace that one once finished. */
  refresh?: boolean;
}

export interface LocalRun extends Storage, Pick<LoopOptions, 'signal' | 'onProgress' | 'onCommit' | 'segmentLines'> {
  /** The path of the module that the hooks came from, so that a resume can load them again. */
  module?: string;
}

/** Starts or resumes a crawl on this machine, and runs it to its end. */
export async function runLocally(program: Program, run: LocalRun): Promise<CrawlStatus> {
  const { out } = run;
  checkChoices(run);
  if (out === undefined) {
    const store = { table: new MemoryTable(), blobs: new MemoryBlobs((name) => !name.endsWith('.warc.gz')) };
    return start(store, FOLDER_CRAWL, program, run);
  }
  const isNew = !hasStore(out);
  if (isNew && existsSync(join(out, FOLDER_CRAWL))) {
    throw new ConflictError(
      `${join(out, FOLDER_CRAWL)} is in the way of the crawl's own files. Choose another folder.`,
    );
  }
  const folder = await Folder.hold(out);
  try {
    return await runInFolder(folder, program, run);
  } finally {
    // Bad seeds leave nothing behind.
    await (isNew && !(await findCrawl(folder.table, folder.crawl)) ? folder.discard() : folder.close());
  }
}

function checkChoices({ out, resume, overwrite, retryFailed, since, replay, refresh }: Storage): void {
  const earlier = since ?? replay;
  const faults: [unknown, string][] = [
    [resume && overwrite, 'Choose one of resume and overwrite'],
    [retryFailed && !resume, 'Retrying failed requests is part of a resume: ask for that too'],
    [[since, replay, refresh].filter(Boolean).length > 1, 'Choose one of since, replay and refresh'],
    [refresh && overwrite, 'Choose one of refresh and overwrite'],
    [out === undefined && resume, 'A resume needs "out", the folder that holds the crawl'],
    [out === undefined && refresh, 'A refresh needs "out", the folder that holds the crawl'],
    [
      earlier && out && existsSync(earlier) && existsSync(out) && realpathSync(earlier) === realpathSync(out),
      'The new crawl needs a folder of its own. To replace the earlier one, use --refresh.',
    ],
  ];
  const [, fault] = faults.find(([applies]) => applies) ?? [];
  if (fault) throw new InputError(fault);
}

async function runInFolder(folder: Folder, program: Program, given: LocalRun): Promise<CrawlStatus> {
  const { resume, overwrite, refresh } = given;
  await finishRefresh(folder);
  const { current, next, latest } = crawlsIn(folder.table);
  const run = { ...given, beforeAnnouncing: async () => void (await finishRefresh(folder)) };
  const stored = (await findCrawl(folder.table, latest))?.value;
  if (stored && refresh && stored.ended?.state === 'finished') return start(folder, next, program, run, current);
  if (stored && (resume || refresh)) return goOn(folder, stored, program, run);
  if (stored && !overwrite) {
    throw new ConflictError(
      `${folder.path} holds a crawl already. Go on with it (--resume), bring it up to date (--refresh), replace it (--overwrite), or choose another folder.`,
    );
  }
  if (latest !== current) await clearCrawl(folder, { id: latest, lanes: LOCAL_LANES });
  return start(folder, current, program, run);
}

type Run = LocalRun & Pick<LoopOptions, 'beforeAnnouncing'>;

/** `refreshes` is the id of the crawl in the same store that this one is to replace. */
function start(
  { table, blobs }: Store,
  id: string,
  program: Program,
  run: Run,
  refreshes?: string,
): Promise<CrawlStatus> {
  const given = run.since ?? run.replay;
  const path = given && resolve(given);
  return withEarlier(given, async (folder) => {
    const earlierId = folder?.crawl ?? refreshes;
    const earlier =
      earlierId === undefined ? undefined : (await readCrawl((folder ?? { table }).table, earlierId)).value;
    if (folder && !earlier?.ended && (await folder.isHeld())) {
      throw new ConflictError(`The crawl in ${given} is still running. Wait for its end, or stop it.`);
    }
    const { hooks, ...code } = await codeFor(program, run, earlier);
    const since = earlier && { id: earlier.id, folder: path, replay: run.replay !== undefined || undefined };
    const place = { table, blobs, clock: systemClock, earlierStore: folder };
    await startCrawl(place, { ...program, ...code, id, lanes: LOCAL_LANES, trustSeeds: true, since, replace: true });
    return runLoop(place, id, { ...run, hooks, earlierStore: folder });
  });
}

async function goOn({ table, blobs }: Store, stored: CrawlRow, program: Program, run: Run): Promise<CrawlStatus> {
  const { id, since, ended } = stored;
  const { hooks, ...code } = await codeFor(program, run, stored);
  const isAlone = ended?.state === 'finished' && since?.folder !== undefined && !hasStore(since.folder);
  return withEarlier(isAlone ? undefined : since?.folder, async (earlierStore) => {
    const place = { table, blobs, clock: systemClock };
    await endCrawl(place, id, stored.run, { state: 'stopped', reason: 'killed' });
    await resumeCrawl({ ...place, earlierStore }, { ...program, ...code, id, retryFailed: run.retryFailed });
    return runLoop(place, id, { ...run, hooks, earlierStore });
  });
}

async function withEarlier<T>(path: string | undefined, use: (folder?: Folder) => Promise<T>): Promise<T> {
  const folder = path === undefined ? undefined : Folder.open(path);
  try {
    return await use(folder);
  } finally {
    await folder?.close();
  }
}

/** The hooks that were given, or else those of the module that a stored crawl names. */
async function codeFor(
  { hooks }: Program,
  { module }: LocalRun,
  stored?: CrawlRow,
): Promise<{ hooks: Hooks } & Pick<CrawlRow, 'program' | 'programHash'>> {
  const program = module ?? (hasCode(hooks) || stored?.program);
  if (program === true && !hasCode(hooks)) {
    throw new InputError('That crawl was started with handlers. Give them again, from code or with --crawler FILE.');
  }
  if (typeof program !== 'string') return { hooks, program };
  const loaded = module === undefined ? (await loadCrawler(program)).hooks : hooks;
  return { hooks: loaded, program, programHash: digest(readFileSync(program, 'utf8')) };
}
