import type { CrawlerDefinition } from '../model/definition.js';
import { toProgram } from '../model/program.js';
import type { CrawlStatus } from '../model/status.js';
import { StoredCrawl } from '../results/stored-crawl.js';
import type { StoredPage } from '../results/stored-page.js';
import { inFolder } from '../results/whereabouts.js';
import { readCrawl } from '../storage/crawls.js';
import type { Segment } from '../storage/lines.js';
import { Folder, FolderSource } from './folder.js';
import { Handoff } from './handoff.js';
import { type LocalRun, runLocally, type Storage } from './run.js';
import { WithheldPages } from './withheld-pages.js';

export interface RunOptions extends Storage {
  /** Stops the crawl, which commits what it has fetched. The final state is then `stopped`. */
  signal?: AbortSignal;
  /** Is called after each commit, and a few times a second. */
  onProgress?(status: CrawlStatus): void;
}

/** While the consumer is at one segment the crawl fills only one more, so this bounds how far it runs ahead. */
const LINES_PER_HANDOFF = 100;

/** A crawl that starts when it is iterated, for its pages, or awaited, for its final status. */
export class Crawl implements AsyncIterable<StoredPage>, PromiseLike<CrawlStatus> {
  #ending?: Promise<CrawlStatus>;

  constructor(private readonly run: (more: LocalRun) => Promise<CrawlStatus>) {}

  /** Yields each record, whatever its state, once it is committed and known to be no block page. Leaving the loop stops the crawl. */
  async *[Symbol.asyncIterator](): AsyncGenerator<StoredPage> {
    if (this.#ending) throw new Error('This crawl has started already. Call crawl() again for another.');
    const pages = new Handoff<StoredPage>();
    const left = new AbortController();
    const withheld = new WithheldPages();
    const onCommit = (segment: Segment): Promise<void> => pages.give(withheld.clearedBy(segment));
    this.#ending = this.run({ signal: left.signal, onCommit, segmentLines: LINES_PER_HANDOFF });
    const close = (): void => pages.close();
    this.#ending.then(close, close);
    try {
      yield* pages;
      yield* withheld.rest();
    } finally {
      left.abort();
      close();
      await this.#ending;
    }
  }

  // biome-ignore lint/suspicious/noThenProperty: `await crawl(...)` has to run the crawl, and not silently do nothing.
  then<A = CrawlStatus, B = never>(
    onEnd?: ((status: CrawlStatus) => A | PromiseLike<A>) | null,
    onFault?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.#ending ??= this.run({});
    return this.#ending.then(onEnd, onFault);
  }
}

/** Crawls on this machine. `overrides` are laid over the definition. */
export function crawl(
  definition: CrawlerDefinition & RunOptions,
  overrides: CrawlerDefinition & RunOptions = {},
): Crawl {
  const { out, resume, overwrite, retryFailed, since, replay, refresh, signal, onProgress, ...rest } = {
    ...definition,
    ...overrides,
  };
  const given = { out, resume, overwrite, retryFailed, since, replay, refresh, signal, onProgress };
  // A URL or a list in the definition's place goes on as it is, to be refused in plain words.
  const isObject = typeof definition === 'object' && !Array.isArray(definition);
  const program = toProgram(isObject ? rest : definition, { others: Object.keys(given) });
  return new Crawl((more) => {
    const either = AbortSignal.any([signal, more.signal].filter((one) => one !== undefined));
    return runLocally(program, { ...given, ...more, signal: either });
  });
}

/** Opens the crawl in a folder, to read it. Close it when you are done. */
export async function openCrawl(path: string): Promise<StoredCrawl> {
  const folder = Folder.open(path);
  try {
    await readCrawl(folder.table, folder.crawl);
  } catch (error) {
    await folder.close();
    throw error;
  }
  return new StoredCrawl(new FolderSource(folder), () => folder.close(), inFolder(path));
}
