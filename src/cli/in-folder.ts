import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stopCrawl } from '../engine/loop/lifecycle.js';
import { tuneV8 } from '../engine/tune-v8.js';
import { Folder, FolderSource } from '../local/folder.js';
import { InputError, NotFoundError } from '../model/errors.js';
import type { CrawlStatus } from '../model/status.js';
import { hostOf } from '../model/url.js';
import { inFolder, type Whereabouts } from '../results/whereabouts.js';
import { findCrawl } from '../storage/crawls.js';
import { hasStore } from '../storage/folder-layout.js';
import type { CrawlRun, RunResult, Target } from './types.js';

const POLL_MS = 200;

export async function openTarget(path: string, latest = false): Promise<Target> {
  const folder = Folder.open(path);
  const id = latest ? folder.latest : folder.crawl;
  try {
    if (!(await findCrawl(folder.table, id))) throw new NotFoundError(`${path} holds no crawl`);
  } catch (error) {
    await folder.close();
    throw error;
  }
  const source = new FolderSource(folder, id);
  async function follow(onProgress?: (status: CrawlStatus) => void): Promise<CrawlStatus> {
    for (;;) {
      const status = await source.status();
      if (status.state !== 'running') return status;
      onProgress?.(status);
      await sleep(POLL_MS);
    }
  }
  return {
    source,
    whereabouts: id === folder.crawl ? inFolder(path) : inUnfinishedRefresh(path),
    askToStop: () => stopCrawl(folder, id),
    follow,
    close: () => folder.close(),
  };
}

export async function crawlInFolder(run: CrawlRun): Promise<RunResult> {
  const { program, flags, signal, onProgress } = run;
  const { resume, overwrite, retryFailed, since, replay, refresh, crawler } = flags;
  const out = folderFor(run);
  const module = crawler && resolve(crawler);
  tuneV8(module !== undefined);
  const { runLocally } = await import('../local/run.js');
  const storage = { out, resume, overwrite, retryFailed, since, replay, refresh };
  const status = await runLocally(program, { ...storage, module, signal, onProgress });
  const folder = Folder.open(out);
  const whereabouts = folder.latest === folder.crawl ? inFolder(out) : inUnfinishedRefresh(out);
  await folder.close();
  return { status, whereabouts, out };
}

const inUnfinishedRefresh = (path: string): Whereabouts => ({
  ...inFolder(path),
  where: `The refresh is in ${path}, which reads as the earlier crawl until it has finished`,
});

function folderFor({ firstSeed, flags }: CrawlRun): string {
  const { out, resume, refresh, overwrite } = flags;
  const earlier = flags.since ?? flags.replay;
  if (earlier !== undefined) {
    if (!hasStore(earlier)) throw new InputError(`${earlier} holds no crawl. Name the folder of the earlier one.`);
    return out ?? unusedName(nameAfterCrawl(earlier));
  }
  if (firstSeed) {
    const name = nameAfterUrl(firstSeed.request.url);
    return out ?? (resume || refresh || overwrite ? name : unusedName(name));
  }
  const verb = resume ? 'resume' : refresh && 'refresh';
  if (!verb) throw new InputError('There is nothing to crawl. Give a seed URL, as in: ripplecrawl crawl example.com');
  if (out === undefined) throw new InputError(`Name the folder of the crawl to ${verb}, with --out`);
  if (!hasStore(out)) throw new InputError(`${out} holds no crawl to ${verb}`);
  return out;
}

const nameAfterUrl = (url: string): string =>
  hostOf(url)
    .replace(/[^\w.-]+/g, '-')
    .replace(/^[.-]+/, '') || 'crawl';

/** Without the number that `unusedName` gave it, so that `shop-2` is followed by `shop-3`. */
function nameAfterCrawl(folder: string): string {
  const name = basename(resolve(folder));
  const unnumbered = name.replace(/-\d+$/, '');
  return hasStore(unnumbered) ? unnumbered : name;
}

function unusedName(name: string): string {
  let unused = name;
  for (let number = 2; existsSync(unused); number++) unused = `${name}-${number}`;
  return unused;
}
