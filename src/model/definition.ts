import type { CheerioAPI } from 'cheerio';
// biome-ignore lint/suspicious/noTsIgnore: The package is optional, and a program without it has to compile too.
/** @ts-ignore */
import type { Page as BrowserPage } from 'playwright-core';
import type { Options } from './options.js';
import type { Structured } from './record.js';
import type { HeaderMap } from './reply.js';
import type { CrawlRequest, Json, RequestInput } from './request.js';
import type { CrawlStatus } from './status.js';

/** A request with its place in the crawl, as known at the time. */
export interface QueuedRequest extends Readonly<CrawlRequest> {
  readonly depth: number;
  readonly parent?: string;
  readonly seed: string;
}

/** A response's content. Each field is worked out when it is first read. */
export interface Content {
  /** With names in lower case. */
  readonly headers: HeaderMap;
  /** Decompressed. */
  readonly body: Buffer;
  /** The body as a string, in the charset that a browser would pick. */
  readonly html: string;
  /** All visible text. */
  readonly text: string;
  /** The body, parsed as JSON. */
  json<T = Json>(): T;
}

export interface Page extends Content {
  readonly url: string;
  readonly depth: number;
  readonly status: number;
  readonly contentType?: string;
  readonly title?: string;
  /** Absolute. */
  readonly links: readonly string[];
  /** The main content, as `export` gives it. Empty unless it is HTML, plain text or a PDF. */
  readonly markdown: string;
  /** The page's JSON-LD, Open Graph tags and microdata. */
  readonly structured: Structured;
}

export interface PageContext {
  readonly page: Page;
  readonly request: QueuedRequest;
  /** Cheerio, built only when it is touched. */
  readonly $: CheerioAPI;
}

export interface VisitContext extends PageContext {
  /** Relative URLs resolve against the page. Scope and rules do not apply; robots.txt and the guard do. */
  enqueue(request: Link | Link[]): void;
  /** Adds a JSON value to the page's `data`. */
  emit(data: unknown): void;
}

/** As from an attribute that may be missing: a link with no usable http(s) URL is passed over. */
export type Link = string | undefined | (Omit<CrawlRequest, 'url'> & { url: string | undefined });

/** If it throws, that costs one attempt, and what it enqueued and emitted is dropped. */
export type Handler = (context: VisitContext) => unknown;

export interface CrawlResponse {
  status: number;
  headers?: HeaderMap;
  body?: Uint8Array | string;
}

/** The default requester: one request, past the guard, with the crawl's cookies. It follows no redirect. */
export type Send = (
  request: CrawlRequest,
  options?: { proxy?: string },
) => Promise<CrawlResponse & { headers: HeaderMap; body?: Buffer }>;

export interface ClassifyContext extends PageContext {
  readonly status: number;
  /** With names in lower case. */
  readonly headers: HeaderMap;
  /** Of a redirect: absolute. */
  readonly location?: string;
}

export interface InteractContext {
  /** Playwright's page. What it loads passes the guard, robots.txt and the host's pace. */
  readonly tab: BrowserPage;
  readonly request: QueuedRequest;
}

export interface Hooks {
  /**
   * Signs in. It runs before the first page of a seed's origin, and once each time the session is lost. The cookies
   * that its requests get are the crawl's, and the requests themselves are not stored.
   */
  login?(context: { send: Send; origin: string }): unknown;
  /** Sees each answer before it counts, and says if it is a block page or a sign that the session is lost. */
  classify?(context: ClassifyContext): Awaitable<'blocked' | 'logged-out' | undefined>;
  /** Works a rendered page before it is read: fills in a form, say, or closes a dialog. */
  interact?(context: InteractContext): unknown;
  /** Is called for each fetched page: one function, or one for each `type` with `default` for the rest. */
  visit?: Handler | Record<string, Handler>;
  /** Sees all the requests that a page is about to add, and returns those to add. It may change them. */
  next?(requests: CrawlRequest[], from: PageContext): Awaitable<RequestInput[]>;
  /** Returns `false` to pass over a stored request. It is then `skipped`, with reason `passed-over`. */
  shouldFetch?(request: QueuedRequest): Awaitable<boolean>;
  /** Makes every request, robots.txt too. Pacing, retries and storage still apply. */
  requester?(request: CrawlRequest, send: Send, signal: AbortSignal): Awaitable<CrawlResponse>;
  /** Is called when a run ends, in whatever state. On AWS it may be called more than once. */
  onEnd?(status: CrawlStatus): unknown;
}

type Awaitable<T> = T | Promise<T>;

type Patterns = readonly (string | RegExp)[];

export interface CrawlerDefinition extends Omit<Options, 'include' | 'exclude' | 'render'>, Hooks {
  seeds?: Iterable<RequestInput> | AsyncIterable<RequestInput>;
  /** Fetched again even if they are known. */
  forceSeeds?: Iterable<RequestInput>;
  /** Follow only links in which one of these is found. */
  include?: Patterns;
  /** Follow no link in which one of these is found. */
  exclude?: Patterns;
  /** Run pages in Chromium: all, or those in whose URL a pattern is found. */
  render?: boolean | string | RegExp | Patterns;
}

/** Only adds types. */
export function defineCrawler(definition: CrawlerDefinition): CrawlerDefinition {
  return definition;
}
