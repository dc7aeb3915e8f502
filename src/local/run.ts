import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { endCrawl, resumeCrawl, startCrawl } from '../engine/loop/lifecycle.js';
import { ConflictError, InputError } from '../model/errors.js';
import { hasCode, type Program } from '../model/program.js';
import type { CrawlStatus } from '../model/status.js';
import { findCrawl } from '../storage/crawls.js';
import { FOLDER_CRAWL, hasStore } from '../storage/folder-layout.js';
import { type Store, systemClock } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { Folder } from './folder.js';
import { loadCrawler } from './load-crawler.js';
import { LOCAL_LANES, type LoopOptions, runLoop } from './loop.js';
import { MemoryBlobs } from './memory-blobs.js';
import { MemoryTable } from './memory-table.js';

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

export interface LocalRun extends Storage, Omit<LoopOptions, 'hooks'> {
  /** The path of the module that the hooks came from, so that a resume can load them again. */
  module?: string;
}

/** Starts or resumes a crawl on this machine, and runs it to its end. */
export async function runLocally(program: Program, run: LocalRun): Promise<CrawlStatus> {
  const { out, resume, overwrite, retryFailed } = run;
  if (resume && overwrite) throw new InputError('Choose one of resume and overwrite');
  if (retryFailed && !resume) throw new InputError('Retrying failed requests is part of a resume: ask for that too');
  if (out === undefined) {
    if (resume) throw new InputError('A resume needs "out", the folder that holds the crawl');
    const store = { table: new MemoryTable(), blobs: new MemoryBlobs((name) => !name.endsWith('.warc.gz')) };
    return start(store, program, run);
  }

  if (!hasStore(out) && existsSync(join(out, FOLDER_CRAWL))) {
    throw new ConflictError(
      `${join(out, FOLDER_CRAWL)} is in the way of the crawl's own files. Choose another folder.`,
    );
  }
  const isNew = !hasStore(out);
  const folder = await Folder.hold(out);
  try {
    const stored = (await findCrawl(folder.table, FOLDER_CRAWL))?.value;
    if (stored && resume) return await goOn(folder, stored, program, run);
    if (stored && !overwrite) {
      throw new ConflictError(
        `${out} holds a crawl already. Go on with it (--resume), replace it (--overwrite), or choose another folder.`,
      );
    }
    return await start(folder, program, run);
  } finally {
    // Bad seeds leave nothing behind.
    await (isNew && !(await findCrawl(folder.table, FOLDER_CRAWL)) ? folder.discard() : folder.close());
  }
}

const programOf = ({ hooks }: Program, { module }: LocalRun): CrawlRow['program'] =>
  module ?? (hasCode(hooks) || undefined);

async function start({ table, blobs }: Store, program: Program, run: LocalRun): Promise<CrawlStatus> {
  const { options, hooks, seeds } = program;
  const crawl = { id: FOLDER_CRAWL, lanes: LOCAL_LANES, trustSeeds: true, program: programOf(program, run) };
  await startCrawl({ table, blobs, clock: systemClock }, { ...crawl, options, seeds, replace: true });
  return runLoop({ table, blobs }, FOLDER_CRAWL, { ...run, hooks });
}

async function goOn({ table, blobs }: Store, stored: CrawlRow, program: Program, run: LocalRun): Promise<CrawlStatus> {
  const { id } = stored;
  const given = programOf(program, run);
  if (stored.program === true && !given) {
    throw new InputError(
      'This crawl was started with handlers. Resume it with them, from code or with --crawler FILE.',
    );
  }
  const hooks =
    typeof stored.program === 'string' && !given ? (await loadCrawler(stored.program)).hooks : program.hooks;
  const place = { table, blobs, clock: systemClock };
  await endCrawl(place, id, stored.run, { state: 'stopped', reason: 'killed' });
  await resumeCrawl(place, { ...program, id, program: given, retryFailed: run.retryFailed });
  return runLoop(place, id, { ...run, hooks });
}
