import type { CrawlerDefinition, Hooks } from '../model/definition.js';
import { InputError, messageOf, NotFoundError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { DEFAULTS, type Options } from '../model/options.js';
import { type Program, toProgram } from '../model/program.js';
import type { PageRecord, Structured } from '../model/record.js';
import { type CrawlRequest, type Json, quote } from '../model/request.js';
import { withoutFragment } from '../model/url.js';
import { ResponseContent } from '../page/content.js';
import { createReader } from '../page/read.js';
import type { StoredCrawl } from '../results/stored-crawl.js';
import type { StoredPage } from '../results/stored-page.js';
import { crawl } from './library.js';

export interface InspectOptions {
  /** Takes the page from this crawl, with no request. */
  from?: StoredCrawl;
  /** Picks the handler. @default the type of the stored request */
  type?: string;
  /** A CSS selector to try. */
  select?: string;
}

export interface Inspection {
  /** Of the page at the end of any redirects. It is `failed` if the handler threw. */
  record: PageRecord;
  data: Json[];
  enqueued: CrawlRequest[];
  matches: { text: string; html: string }[];
  links: readonly string[];
  markdown: string;
  structured: Structured;
  /** The HTML seems to be only a shell for scripts. */
  isShell: boolean;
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

export async function inspectPage(
  url: string,
  program: Omit<Program, 'seeds'>,
  { from, type, select }: InspectOptions,
): Promise<Inspection> {
  const { options, hooks } = program;
  if (type !== undefined) requireHandler(hooks, type);
  const page = await (from ? storedPage(from, url) : livePage({ url, type }, program));
  const { headers, body, links, status = 0 } = page;
  const record: PageRecord = { ...page, type: type ?? page.type };
  const content = new ResponseContent(headers, body);
  const settings = { ...DEFAULTS, ...options };
  // The body of a page whose handler failed is stored too.
  const isReadable = page.state === 'fetched' || (page.reason === 'handler' && body.length > 0);
  const reading = isReadable
    ? await (await createReader(settings, hooks))(record, { status, headers, body })
    : undefined;
  if (reading) {
    const { reason, message } = reading.failure ?? {};
    Object.assign(record, { state: reason ? 'failed' : 'fetched', reason, message, data: reading.data });
  }
  return {
    record,
    data: reading?.data ?? [],
    enqueued: reading?.outlinks?.enqueued ?? [],
    matches: select === undefined ? [] : await matchesIn(content, page.url, select),
    links: reading?.outlinks?.links ?? links,
    markdown: page.markdown ?? '',
    structured: (await import('../page/structured.js')).structuredOf(content, page.url),
    isShell: reading?.isShell ?? false,
  };
}

function requireHandler({ visit }: Hooks, type: string): void {
  if (typeof visit !== 'object' || Object.hasOwn(visit, type) || visit.default) return;
  throw new InputError(`There is no handler for the type ${quote(type)}, only for ${Object.keys(visit).join(', ')}`);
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

async function storedPage(from: StoredCrawl, url: string): Promise<StoredPage> {
  let page = (await from.page(url)) ?? (await from.page(withoutFragment(url)));
  if (!page) throw new NotFoundError(`${quote(url)} is not in the crawl. Leave out --from to fetch it.`);
  for (let hops = 0; page.location && hops < LIMITS.redirects; hops++) page = (await from.page(page.location)) ?? page;
  return page;
}

async function matchesIn(content: ResponseContent, url: string, selector: string): Promise<Inspection['matches']> {
  const $ = (await import('../page/dom.js')).loadDom(content, url);
  try {
    return [...$.root().find(selector)].map((element) => ({ text: $(element).text(), html: $.html(element) }));
  } catch (error) {
    throw new InputError(`${quote(selector)} is not a CSS selector: ${messageOf(error)}`);
  }
}
