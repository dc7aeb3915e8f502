import type { ExportProgress, Sink } from '../results/export/parts.js';
import { StoreSource } from '../results/store-source.js';
import { findCrawl } from '../storage/crawls.js';
import type { Ports } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import {
  claimExport,
  type ExportRow,
  exportKey,
  exportStatusOf,
  isWriting,
  readExports,
  updateExport,
} from './export-rows.js';
import type { ExportStatus, NamedExport } from './exports.js';
import { isBeingDeleted, isFinished } from './removal.js';

export const EXPORTS_FOLDER = 'exports/';

/** Where exports are written: a stack's bucket, or the folder of `serve`. A folder's name ends in a slash. */
export interface ExportFiles extends Sink {
  remove(folder: string): Promise<void>;
  /** As a URL. */
  locationOf(folder: string): string;
}

/** Either the exports that are due at the end of a `run`, or the one that a caller's `exportJob` has claimed. */
export interface ExportJob {
  crawl: string;
  run?: number;
  exportJob?: string;
}

const folderOf = (crawl: string): string => `${EXPORTS_FOLDER}${crawl}/`;

const nameOf = ({ run, exportJob }: ExportJob): string => exportJob ?? `run-${run}`;

/** A crawl that stopped short gets none by itself, since they would be taken for the whole site. */
export const exportsDueOf = (crawl: CrawlRow): NamedExport[] =>
  isFinished(crawl) ? ((crawl.exports ?? []) as NamedExport[]) : [];

/** Writes exports part by part. It saves its place after each, so another process can go on from there. */
export class ExportWriter {
  constructor(
    private readonly ports: Pick<Ports, 'table' | 'blobs' | 'clock'>,
    private readonly files: ExportFiles,
    private readonly onWritten?: (crawl: string, name: string, totals: ExportProgress) => void,
  ) {}

  /** Of the folder that holds a folder for each of the crawl's exports. */
  locationOf(crawl: string): string {
    return this.files.locationOf(folderOf(crawl));
  }

  /** Writes parts until the time is up, and at least one. Returns whether the job is done. */
  async write(job: ExportJob, isTimeUp: () => boolean): Promise<boolean> {
    const crawl = (await findCrawl(this.ports.table, job.crawl))?.value;
    for (const request of crawl && crawl.run === job.run ? exportsDueOf(crawl) : []) {
      await claimExport(this.ports, job.crawl, request, nameOf(job));
    }
    do {
      const row = (await this.#rowsOf(job)).find(isWriting);
      if (!row) return true;
      await updateExport(this.ports, job.crawl, row, await this.#writePart(job.crawl, row, isTimeUp));
    } while (!isTimeUp());
    return false;
  }

  /** Gives up what the job is still writing, and returns whether there was any. */
  async fail(job: ExportJob, message: string): Promise<boolean> {
    const rows = (await this.#rowsOf(job)).filter(isWriting);
    for (const row of rows) await updateExport(this.ports, job.crawl, row, { state: 'failed', message });
    return rows.length > 0;
  }

  async statuses(job: ExportJob): Promise<ExportStatus[]> {
    return (await this.#rowsOf(job)).map((row) => exportStatusOf(row, this.locationOf(job.crawl)));
  }

  /** Deletes all of a crawl's exports. Returns `false` while one is being written, which ends with its present part. */
  async delete(crawl: string): Promise<boolean> {
    const rows = await readExports(this.ports, crawl);
    if (rows.some(isWriting)) return false;
    await this.files.remove(folderOf(crawl));
    await this.ports.table.delete(rows.map(({ request }) => exportKey(crawl, request.name)));
    return true;
  }

  async #rowsOf(job: ExportJob): Promise<ExportRow[]> {
    return (await readExports(this.ports, job.crawl)).filter((row) => row.job === nameOf(job));
  }

  async #writePart(id: string, row: ExportRow, isTimeUp: () => boolean): Promise<Partial<ExportRow>> {
    const { name, ...request } = row.request;
    const crawl = (await findCrawl(this.ports.table, id))?.value;
    if (!crawl?.ended || isBeingDeleted(crawl)) return { state: 'failed', message: 'The crawl was resumed or deleted' };
    const folder = `${folderOf(id)}${name}/`;
    if (!row.progress) await this.files.remove(folder);

    const { exportPart } = await import('../results/export/parts.js');
    const sink: Sink = { write: (file, bytes, contentType) => this.files.write(folder + file, bytes, contentType) };
    const source = new StoreSource(this.ports, id);
    const progress = await exportPart(source, request, sink, { progress: row.progress, isTimeUp });
    if (!progress.done) return { progress };
    this.onWritten?.(id, name, progress);
    const [damaged] = progress.damaged;
    if (damaged === undefined) return { progress, state: 'written' };
    const message = `It lacks the pages of damaged files, such as ${damaged}. Resume the crawl with retryFailed.`;
    return { progress, state: 'failed', message };
  }
}
