import { InputError } from '../model/errors.js';
import type { Options } from '../model/options.js';
import type { Program } from '../model/program.js';
import { type Seed, type Seeds, toSeed } from '../model/seeds.js';
import type { Notice } from '../results/outcome.js';
import { refuseConflicts } from './conflicts.js';
import { catchDroppedRejections } from './dropped-rejections.js';
import { exitCodeOf } from './exit.js';
import { Interruption, onInterrupt, watchForInterrupt } from './interrupt.js';
import { Progress } from './progress.js';
import { noticeLines, summary } from './summary.js';
import { printable, tell } from './terminal.js';
import type { CrawlFlags, CrawlRun, RunResult } from './types.js';

/** Returns the exit code. */
export async function runCrawl(urls: string[], flags: CrawlFlags, options: Options): Promise<number> {
  const { status, whereabouts, out } = await crawlToEnd(urls, flags, options);
  if (flags.json) console.log(JSON.stringify({ ...status, out }, null, 2));
  else console.error(summary(status, whereabouts));
  if (flags.detach && !flags.json) console.log(printable(out));
  return exitCodeOf(status);
}

/** Runs the crawl that the flags describe, and shows its progress. */
export async function crawlToEnd(urls: string[], flags: CrawlFlags, options: Options): Promise<RunResult> {
  refuseConflicts(urls, flags);
  const { crawler, api } = flags;
  const module =
    crawler === undefined ? undefined : await (await import('../local/load-crawler.js')).loadCrawler(crawler);
  const given = [...urls.map((url) => toSeed(url)), ...(flags.forceSeed ?? []).map((url) => toSeed(url, true))];
  const { first, seeds } = await peek(allSeeds(given, flags.seeds, module?.seeds));
  // No seeds would be taken to mean those of the earlier crawl, or of an API's own module.
  if (!first && flags.seeds !== undefined && !flags.resume) throw new InputError(`${flags.seeds} holds no seed`);
  const program: Program = {
    options: { ...module?.options, ...options },
    hooks: module?.hooks ?? {},
    seeds,
  };

  const signal = onInterrupt();
  const droppedRejections = mayRunUserCode(flags) ? containUserCode() : () => [];
  const progress = new Progress();
  const run: CrawlRun = { program, firstSeed: first, flags, signal, onProgress: progress.show };
  try {
    if (api === undefined) return await (await import('./in-folder.js')).crawlInFolder(run);
    return await (await import('./at-api.js')).crawlAtApi(api, run);
  } catch (error) {
    throw error === signal.reason ? new Interruption('Interrupted before the crawl began.') : error;
  } finally {
    progress.clear();
    for (const line of noticeLines(droppedRejections())) tell(line);
  }
}

/** A stored crawl may bring its own module. */
const mayRunUserCode = ({ api, crawler, resume, refresh, since, replay }: CrawlFlags): boolean =>
  api === undefined && [crawler, resume, refresh, since, replay].some(Boolean);

/** Keeps the user's code from hanging or crashing the process. Returns the function that gives the notices for the end. */
function containUserCode(): () => Notice[] {
  watchForInterrupt();
  return catchDroppedRejections();
}

async function* allSeeds(given: Seed[], file: string | undefined, fromModule: Seeds = []): AsyncGenerator<Seed> {
  yield* given;
  if (file !== undefined) yield* (await import('./seed-file.js')).readSeedFile(file);
  yield* fromModule;
}

async function peek(all: AsyncGenerator<Seed>): Promise<{ first?: Seed; seeds: Seeds }> {
  const { value: first } = await all.next();
  async function* seeds(): AsyncGenerator<Seed> {
    yield first;
    yield* all;
  }
  return { first, seeds: first ? seeds() : [] };
}
