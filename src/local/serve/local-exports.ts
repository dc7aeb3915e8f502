import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { EXPORTS_FOLDER, type ExportFiles, type ExportJob, ExportWriter } from '../../api/export-writer.js';
import type { ExportStatus } from '../../api/exports.js';
import { messageOf } from '../../model/errors.js';
import { writeTo } from '../../results/destination.js';
import { type Store, systemClock } from '../../storage/ports.js';

function filesIn(root: string): ExportFiles {
  return {
    async write(name, bytes) {
      // Like the crawls beside it, it is for its owner alone.
      await mkdir(join(root, EXPORTS_FOLDER), { recursive: true, mode: 0o700 });
      await writeTo(join(root, name), [bytes]);
    },
    remove: (folder) => rm(join(root, folder), { recursive: true, force: true }),
    locationOf: (folder) => pathToFileURL(join(root, folder)).href,
  };
}

/** The exports that `serve` writes into its folder. The work on one crawl's exports is done in turn. */
export class LocalExports {
  readonly #writer: ExportWriter;
  /** By crawl, the work that was asked for last. */
  readonly #latest = new Map<string, Promise<unknown>>();

  constructor(store: Store, folder: string) {
    this.#writer = new ExportWriter({ ...store, clock: systemClock }, filesIn(folder));
  }

  locationOf(crawl: string): string {
    return this.#writer.locationOf(crawl);
  }

  /** A fault goes into the export's status. It rejects only with the signal's reason, if that cuts it short. */
  async write(job: ExportJob, signal: AbortSignal): Promise<ExportStatus[]> {
    await this.#inTurn(job.crawl, async () => {
      try {
        if (await this.#writer.write(job, () => signal.aborted)) return;
      } catch (error) {
        return void (await this.#writer.fail(job, messageOf(error)));
      }
      signal.throwIfAborted();
    });
    return this.#writer.statuses(job);
  }

  async delete(crawl: string): Promise<void> {
    const isDeleted = await this.#inTurn(crawl, () => this.#writer.delete(crawl));
    if (!isDeleted) throw new Error('One of its exports is still being written. Delete the crawl again.');
  }

  async #inTurn<T>(crawl: string, work: () => Promise<T>): Promise<T> {
    const done = Promise.allSettled([this.#latest.get(crawl)]).then(work);
    this.#latest.set(crawl, done);
    try {
      return await done;
    } finally {
      if (this.#latest.get(crawl) === done) this.#latest.delete(crawl);
    }
  }
}
