import type { Backend } from '../../api/backend.js';
import { DEFAULTS } from '../../model/options.js';
import type { Seed } from '../../model/seeds.js';
import { type LocalTerms, openLocalBackend } from '../backend.js';
import { Folder } from '../folder.js';
import { loadCrawler } from '../load-crawler.js';
import { type Served, servedFrom } from './app.js';

export interface ServerTerms extends Pick<LocalTerms, 'owner' | 'onEnd'> {
  /** The path of the owner's module. */
  crawler?: string;
}

/** A module's seeds can be read only once, and every crawl needs them. */
async function loadProgram(file: string): Promise<Backend['program']> {
  const program = await loadCrawler(file);
  const seeds: Seed[] = [];
  for await (const seed of program.seeds) seeds.push(seed);
  return () => ({ ...program, seeds });
}

/** The folder in which `serve` keeps its crawls. They run in this process, which holds the folder until `close`. */
export async function servedFromServerFolder(
  path: string,
  { crawler, ...terms }: ServerTerms,
): Promise<Served & { takeOver(): Promise<void> }> {
  const program = crawler === undefined ? undefined : await loadProgram(crawler);
  const folder = await Folder.hold(path);
  const backend = await openLocalBackend(folder, { ...terms, program, folder: path }).catch(async (error: unknown) => {
    await folder.close();
    throw error;
  });
  const { headers, proxy, ca, webhook, ...shown } = program?.().options ?? {};
  return {
    ...servedFrom(backend, { name: path, defaults: { ...DEFAULTS, ...shown } }),
    takeOver: backend.takeOver,
    close: () => backend.close().finally(() => folder.close()),
  };
}
