import type { Options } from '../model/options.js';
import type { Program } from '../model/program.js';
import type { Ports } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';

/** What the HTTP API needs from the place that serves it: the starter Lambda, or `ripplecrawl serve`. */
export interface Backend extends Pick<Ports, 'table' | 'blobs' | 'clock'> {
  lanes: number;
  /** The owner's choices, which a caller cannot change. */
  owner: { options: Options; maxCeiling: number; canRender?: boolean };
  /** The owner's crawler module, made anew for each call. Its options and seeds are the defaults of every crawl. */
  program?(): Program;
  /** Starts the depth loop for the crawl's present run. A second call for the same run does nothing. */
  launch(crawl: CrawlRow): Promise<void>;
  /** Has the depth loop look at the crawl now, if it would not do so soon by itself. */
  wake?(id: string): Promise<void>;
  /** Sets off the removal of an ended crawl, and does not wait for it. It may be called again for the same one. */
  remove(id: string): Promise<void>;
  /** Without it, `exports` are refused. */
  exporter?: Exporter;
  /**
   * Short-lived URLs that reach a blob past the API's payload limit. Without them, a reply may be of any size
   * and take any time.
   */
  links?: { download(blob: string): Promise<string> };
  /** Gets each fault that the caller is only told of in general. @default console.error */
  log?(message: string, error: unknown): void;
}

export interface Exporter {
  /** Sets off the writing of the crawl's exports that this job has claimed, and does not wait for it. */
  launch(crawl: string, job: string): Promise<void>;
  /** The URL of the folder that holds a folder for each of the crawl's exports. */
  locationOf(crawl: string): string;
}

/** Blobs below this folder are of use for minutes. The backend clears away what is left of them. */
export const SCRATCH = 'tmp/';

export function logFault(backend: Backend, message: string, error: unknown): void {
  if (backend.log) backend.log(message, error);
  else console.error(message, error);
}
