import { existsSync } from 'node:fs';
import { InputError } from '../model/errors.js';
import type { Options } from '../model/options.js';
import type { Program } from '../model/program.js';
import { type Seed, type Seeds, toSeed } from '../model/seeds.js';
import type { CrawlStatus } from '../model/status.js';
import { EXIT } from './exit.js';
import { onInterrupt } from './interrupt.js';
import type { CrawlFlags, Outcome, Run } from './place.js';
import { Progress } from './progress.js';
import { inFolder, summary } from './summary.js';
import { printable } from './terminal.js';

/** Returns the exit code. */
export async function runCrawl(urls: string[], flags: CrawlFlags, options: Options): Promise<number> {
  checkPlace(urls, flags);
  const { crawler } = flags;
  const module =
    crawler === undefined ? undefined : await (await import('../local/load-crawler.js')).loadCrawler(crawler);
  const given = [...urls.map((url) => toSeed(url)), ...(flags.forceSeed ?? []).map((url) => toSeed(url, true))];
  const { first, seeds } = await peek(allSeeds(given, flags.seeds, module?.seeds));
  // An API would take no seeds to mean those of its own module.
  if (!first && flags.seeds !== undefined && !flags.resume) throw new InputError(`${flags.seeds} holds no seed`);
  const program: Program = { options: { ...module?.options, ...options }, hooks: module?.hooks ?? {}, seeds };

  const signal = onInterrupt();
  const progress = new Progress();
  try {
    const run = { program, firstSeed: first, flags, signal, onProgress: progress.show };
    const { status, whereabouts, out } = await crawlThere(run).finally(() => progress.clear());
    if (flags.json) console.log(JSON.stringify({ ...status, out }, null, 2));
    else console.error(summary(status, whereabouts));
    if (flags.detach && !flags.json) console.log(printable(out));
    return exitCodeOf(status);
  } catch (error) {
    if (error !== signal.reason) throw error;
    console.error('Interrupted before the crawl began.');
    return EXIT.interrupted;
  }
}

function checkPlace(urls: string[], { api, detach, crawler, out, resume, overwrite, retryFailed }: CrawlFlags): void {
  const folder = resume && out === undefined ? urls.find((url) => existsSync(url) && !url.includes('.')) : undefined;
  const faults: [unknown, string][] =
    api === undefined
      ? [
          [detach, '--detach needs --api, since a local crawl runs in this process'],
          [folder, `Name the folder to resume with --out: ripplecrawl crawl ${inFolder(folder ?? '').resume}`],
        ]
      : [
          [
            crawler !== undefined,
            'An API runs only the module of its owner. Give it to the stack, or to serve --crawler.',
          ],
          [overwrite, 'With --api each crawl gets a new id, so there is nothing to overwrite'],
          [resume && out === undefined, 'Name the crawl to resume, with --out ID'],
          [!resume && out !== undefined, 'With --api a new crawl gets an id, and --out only names one to --resume'],
          [retryFailed && !resume, '--retry-failed is part of a resume: add --resume --out ID'],
        ];
  const [, fault] = faults.find(([applies]) => applies) ?? [];
  if (fault) throw new InputError(fault);
}

async function crawlThere(run: Run): Promise<Outcome> {
  const { api } = run.flags;
  if (api === undefined) return (await import('./in-folder.js')).crawlInFolder(run);
  return (await import('./at-api.js')).crawlAtApi(api, run);
}

function exitCodeOf({ state, reason, counts }: CrawlStatus): number {
  if (state === 'running') return EXIT.ok;
  if (reason === 'requested' || reason === 'killed') return EXIT.interrupted;
  return state === 'failed' || counts.fetched === 0 ? EXIT.fault : EXIT.ok;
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
