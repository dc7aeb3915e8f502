export * from './authoring.js';
export { type Crawl, crawl, openCrawl, type RunOptions } from './local/library.js';
export type {
  ClassifyContext,
  Content,
  CrawlerDefinition,
  CrawlResponse,
  Handler,
  Link,
  Page,
  PageContext,
  QueuedRequest,
  Send,
  VisitContext,
} from './model/definition.js';
export type { Change, PageRecord, Structured } from './model/record.js';
export type { CrawlRequest, Json } from './model/request.js';
export type { CrawlStatus } from './model/status.js';
export type { ExportOptions } from './results/export/options.js';
export type { StoredCrawl } from './results/stored-crawl.js';
export type { StoredPage } from './results/stored-page.js';
export type { Explanation } from './results/why.js';
