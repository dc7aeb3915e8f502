import type { CrawlerDefinition } from '../model/definition.js';
import type { Options } from '../model/options.js';
import { type Program, toProgram } from '../model/program.js';
import { type CrawlRequest, quote } from '../model/request.js';
import { type Inspection, type InspectionOptions, inspectionOf, pageBehind } from '../results/inspection.js';
import type { StoredCrawl } from '../results/stored-crawl.js';
import type { StoredPage } from '../results/stored-page.js';
import { crawl } from './library.js';

export interface InspectOptions extends InspectionOptions {
  /** Takes the page from this crawl, with no request. */
  from?: StoredCrawl;
}

/** Whatever a module says, only one page is wanted, and nobody is to be told of it. */
const ONE_PAGE: Options = {
  maxDepth: 0,
  maxAttempts: 1,
  maxWait: '0s',
  sitemaps: false,
  checkAssets: false,
  checkExternal: false,
  webhook: undefined,
};

/** Tries a crawler's handler and a selector on one page. Nothing is stored. */
export function inspect(url: string, definition: CrawlerDefinition & InspectOptions = {}): Promise<Inspection> {
  const { from, type, select, ...rest } = definition;
  return inspectPage(url, toProgram(rest, { others: ['from', 'type', 'select'] }), { from, type, select });
}

export function inspectPage(
  url: string,
  program: Omit<Program, 'seeds'>,
  { from, type, select }: InspectOptions,
): Promise<Inspection> {
  const getPage = (): Promise<StoredPage> => (from ? pageBehind(from, url) : livePage({ url, type }, program));
  return inspectionOf(getPage, program, { type, select });
}

/** A crawl in memory, so that the page meets the login, robots.txt and the browser as it would in any other. */
async function livePage(seed: CrawlRequest, { options, hooks }: Omit<Program, 'seeds'>): Promise<StoredPage> {
  const { visit, next, shouldFetch, onEnd, ...fetching } = hooks;
  const run = crawl({ ...options, ...ONE_PAGE, ...fetching, seeds: [seed] });
  const hops: StoredPage[] = [];
  for await (const page of run) hops.push(page);
  const last = hops.find(({ state }) => state !== 'redirected') ?? hops.at(-1);
  const { state, message, reason } = await run;
  if (!last || state !== 'finished') throw new Error(`Cannot get ${quote(seed.url)}: ${message ?? reason}`);
  return last;
}
