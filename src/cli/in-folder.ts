import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stopCrawl } from '../engine/loop/lifecycle.js';
import { tuneV8 } from '../engine/tune-v8.js';
import { Folder, FolderSource } from '../local/folder.js';
import { InputError, NotFoundError } from '../model/errors.js';
import type { CrawlStatus } from '../model/status.js';
import { hostOf } from '../model/url.js';
import { findCrawl } from '../storage/crawls.js';
import { FOLDER_CRAWL, hasStore } from '../storage/folder-layout.js';
import type { Outcome, Run, Target } from './place.js';
import { inFolder } from './summary.js';

const STOP_POLL_MS = 200;

export async function openTarget(path: string): Promise<Target> {
  const folder = Folder.open(path);
  try {
    if (!(await findCrawl(folder.table, FOLDER_CRAWL))) throw new NotFoundError(`${path} holds no crawl`);
  } catch (error) {
    await folder.close();
    throw error;
  }
  const source = new FolderSource(folder);
  async function stop(): Promise<CrawlStatus> {
    await stopCrawl(folder, FOLDER_CRAWL);
    for (;;) {
      await sleep(STOP_POLL_MS);
      const status = await source.status();
      if (status.state !== 'running') return status;
    }
  }
  return { source, whereabouts: inFolder(path), stop, close: () => folder.close() };
}

export async function crawlInFolder(run: Run): Promise<Outcome> {
  const { program, flags, signal, onProgress } = run;
  const { resume, overwrite, retryFailed, crawler } = flags;
  const out = folderFor(run);
  const module = crawler && resolve(crawler);
  tuneV8(module !== undefined);
  const { runLocally } = await import('../local/run.js');
  const status = await runLocally(program, { out, resume, overwrite, retryFailed, module, signal, onProgress });
  return { status, whereabouts: inFolder(out), out };
}

function folderFor({ firstSeed, flags: { out, resume, overwrite } }: Run): string {
  if (!firstSeed) {
    if (!resume)
      throw new InputError('There is nothing to crawl. Give a seed URL, as in: ripplecrawl crawl example.com');
    if (out === undefined) throw new InputError('Name the folder of the crawl to resume, with --out');
    if (!hasStore(out)) throw new InputError(`${out} holds no crawl to resume`);
    return out;
  }
  if (out !== undefined) return out;
  const name =
    hostOf(firstSeed.request.url)
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[.-]+/, '') || 'crawl';
  let fresh = name;
  for (let number = 2; !resume && !overwrite && existsSync(fresh); number++) fresh = `${name}-${number}`;
  return fresh;
}
