import { once } from 'node:events';
import { createApi } from '../api/app.js';
import type { Backend } from '../api/backend.js';
import { openLocalBackend } from '../local/backend.js';
import { Folder } from '../local/folder.js';
import { listen } from '../local/listen.js';
import { loadCrawler } from '../local/load-crawler.js';
import type { Options } from '../model/options.js';
import type { Seed } from '../model/seeds.js';
import type { CrawlStatus } from '../model/status.js';
import { counted } from '../results/figures.js';
import { onInterrupt } from './interrupt.js';
import { printable } from './terminal.js';

export interface ServeFlags {
  out: string;
  port: number;
  maxCeiling: number;
  crawler?: string;
}

/** A module's seeds can be read only once, and every crawl needs them. */
async function loadProgram(file: string): Promise<Backend['program']> {
  const program = await loadCrawler(file);
  const seeds: Seed[] = [];
  for await (const seed of program.seeds) seeds.push(seed);
  return () => ({ ...program, seeds });
}

function onEnd({ id, state, reason, counts }: CrawlStatus): void {
  console.error(`${id}: ${state} (${reason}), ${counted(counts.fetched, 'page')}`);
}

/** Serves until Ctrl-C. */
export async function runServe({ out, port, maxCeiling, crawler }: ServeFlags, options: Options): Promise<void> {
  const program = crawler === undefined ? undefined : await loadProgram(crawler);
  const folder = await Folder.hold(out);
  try {
    const backend = await openLocalBackend(folder, { owner: { options, maxCeiling }, program, onEnd });
    try {
      const server = await listen(createApi(backend), port);
      const interruption = onInterrupt();
      console.log(server.url);
      const example = `ripplecrawl crawl --api ${server.url} example.com`;
      console.error(printable(`Serving the crawls in ${out} until Ctrl-C. Start one with:\n  ${example}`));
      await once(interruption, 'abort');
      await server.close();
    } finally {
      await backend.close();
    }
  } finally {
    await folder.close();
  }
}
