import { InputError, messageOf, NotFoundError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { DEFAULTS } from '../model/options.js';
import type { Program } from '../model/program.js';
import type { PageRecord, Structured } from '../model/record.js';
import { type CrawlRequest, type Json, quote } from '../model/request.js';
import { withoutFragment } from '../model/url.js';
import { ResponseContent } from '../page/content.js';
import { createReader } from '../page/read.js';
import type { StoredCrawl } from './stored-crawl.js';
import type { StoredPage } from './stored-page.js';

export interface InspectionOptions {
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

/** Tries a crawler's handler and a selector on the page that `getPage` brings. Nothing is stored. */
export async function inspectionOf(
  getPage: () => Promise<StoredPage>,
  { options, hooks }: Omit<Program, 'seeds'>,
  { type, select }: InspectionOptions,
): Promise<Inspection> {
  const types = typeof hooks.visit === 'object' ? Object.keys(hooks.visit) : ['default'];
  if (type !== undefined && !types.includes(type) && !types.includes('default')) {
    throw new InputError(`There is no handler for the type ${quote(type)}, only for ${types.join(', ')}`);
  }
  const page = await getPage();
  const { headers, body, links, status = 0 } = page;
  const record: PageRecord = { ...page, type: type ?? page.type };
  // The body of a page whose handler failed is stored too.
  const isReadable = page.state === 'fetched' || (page.reason === 'handler' && body.length > 0);
  const read = await createReader({ ...DEFAULTS, ...options }, hooks);
  const reading = isReadable ? await read(record, { status, headers, body }) : undefined;
  if (reading) {
    const { reason, message } = reading.failure ?? {};
    Object.assign(record, { state: reason ? 'failed' : 'fetched', reason, message, data: reading.data });
  }
  return {
    record,
    data: reading?.data ?? [],
    enqueued: reading?.outlinks?.enqueued ?? [],
    matches: select === undefined ? [] : await matchesIn(page, select),
    links: reading?.outlinks?.links ?? links,
    markdown: page.markdown ?? '',
    structured: page.structured,
    isShell: reading?.isShell ?? false,
  };
}

/** The stored page at the end of a URL's redirects. */
export async function pageBehind(crawl: Pick<StoredCrawl, 'page'>, url: string): Promise<StoredPage> {
  let page = (await crawl.page(url)) ?? (await crawl.page(withoutFragment(url)));
  if (!page) throw new NotFoundError(`${quote(url)} is not in the stored crawl, so it can only be inspected live.`);
  for (let hops = 0; page.location && hops < LIMITS.redirects; hops++) page = (await crawl.page(page.location)) ?? page;
  return page;
}

async function matchesIn({ url, headers, body }: StoredPage, selector: string): Promise<Inspection['matches']> {
  const $ = (await import('../page/dom.js')).loadDom(new ResponseContent(headers, body), url);
  try {
    return [...$.root().find(selector)].map((element) => ({ text: $(element).text(), html: $.html(element) }));
  } catch (error) {
    throw new InputError(`${quote(selector)} is not a CSS selector: ${messageOf(error)}`);
  }
}
