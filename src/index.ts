export * from './authoring.js';
export { type InspectOptions, inspect } from './local/inspect.js';
export { type Crawl, crawl, openCrawl, type RunOptions } from './local/library.js';
export type {
  ClassifyContext,
  Content,
  CrawlerDefinition,
  CrawlResponse,
  Handler,
  InteractContext,
  Link,
  Page,
  PageContext,
  QueuedRequest,
  Send,
  VisitContext,
} from './model/definition.js';
export { DamagedCrawlError } from './model/errors.js';
export type { Change, PageRecord, Structured } from './model/record.js';
export type { CrawlRequest, Json } from './model/request.js';
export type { CrawlStatus } from './model/status.js';
export type { MarkdownOptions } from './page/markdown.js';
export type { ChangesOptions, PageChange } from './results/changes.js';
export type {
  CheckOptions,
  CheckResult,
  Fault,
  FaultKind,
  Hop,
  RedirectChain,
  Referrer,
} from './results/check/faults.js';
export type { EndEvent } from './results/end-event.js';
export type { ExportOptions } from './results/export/options.js';
export type { ExportTotals } from './results/export/selection.js';
export type { Inspection } from './results/inspection.js';
export type { Notice } from './results/outcome.js';
export type { StoredCrawl } from './results/stored-crawl.js';
export type { StoredPage } from './results/stored-page.js';
export type { Explanation } from './results/why.js';
