import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lastActiveAt } from '../engine/loop/ending.js';
import { statusOf } from '../engine/loop/status.js';
import { InputError, messageOf, NotFoundError } from '../model/errors.js';
import type { CrawlStatus } from '../model/status.js';
import { StoreSource } from '../results/store-source.js';
import { readCrawl, readLanes } from '../storage/crawls.js';
import { FOLDER_CRAWL, hasStore, TABLE_FILE } from '../storage/folder-layout.js';
import type { Store } from '../storage/ports.js';
import { FileBlobs } from './file-blobs.js';
import { hold, isHeld } from './hold.js';
import { LmdbTable } from './lmdb-table.js';
import { crawlsIn } from './refresh.js';

/** The embedded store: a table in one file, and blobs beside it. */
export class Folder implements Store {
  readonly table: LmdbTable;
  readonly blobs: FileBlobs;
  readonly #identity: string;
  #letGo?: () => void;
  #isMade = false;

  private constructor(readonly path: string) {
    const { dev, ino } = statSync(path);
    this.#identity = `${dev}:${ino}`;
    try {
      this.table = new LmdbTable(join(path, TABLE_FILE));
    } catch (error) {
      const problem = /^MDB_/.test(messageOf(error)) ? 'is damaged, or no crawl at all' : 'cannot be opened';
      throw new InputError(`${join(path, TABLE_FILE)} ${problem}: ${messageOf(error)}`);
    }
    this.blobs = new FileBlobs(path);
  }

  /** To read it, or to ask its crawl to stop. */
  static open(path: string): Folder {
    if (hasStore(path)) return new Folder(path);
    const problem = existsSync(path) ? `${path} holds no crawl` : `There is no folder ${path}`;
    throw new NotFoundError(`${problem}. Name the folder that a crawl was written to.`);
  }

  /** To crawl into it. It is made if need be, and is this process's until `close`. */
  static async hold(path: string): Promise<Folder> {
    const isMade = !existsSync(path);
    try {
      mkdirSync(path, { recursive: true });
    } catch (error) {
      throw new InputError(`Cannot make the folder ${path}: ${messageOf(error)}`);
    }
    const folder = new Folder(path);
    folder.#isMade = isMade;
    try {
      folder.#letGo = await hold(folder.table, folder.#identity, path);
      return folder;
    } catch (error) {
      await folder.close();
      throw error;
    }
  }

  /** The id of the crawl that the folder reads as. */
  get crawl(): string {
    return crawlsIn(this.table).current;
  }

  /** The id of an unfinished refresh, if there is one, and else the same. */
  get latest(): string {
    return crawlsIn(this.table).latest;
  }

  isHeld(): Promise<boolean> {
    return isHeld(this.table, this.#identity);
  }

  async close(): Promise<void> {
    await this.table.close();
    this.#letGo?.();
  }

  /** Closes the store and removes its files, and the folder too if `hold` made it. */
  async discard(): Promise<void> {
    await this.close();
    const own = [TABLE_FILE, `${TABLE_FILE}-lock`, FOLDER_CRAWL];
    for (const name of own) rmSync(join(this.path, name), { recursive: true, force: true });
    if (this.#isMade && readdirSync(this.path).length === 0) rmdirSync(this.path);
  }
}

/** The crawl of a folder. If it says that it runs and no process holds the folder, it was killed. */
export class FolderSource extends StoreSource {
  constructor(
    private readonly folder: Folder,
    id: string = folder.crawl,
  ) {
    super(folder, id);
  }

  override async status(): Promise<CrawlStatus> {
    const isHeld = await this.folder.isHeld();
    const crawl = (await readCrawl(this.folder.table, this.id)).value;
    const lanes = await readLanes(this.folder.table, crawl);
    if (crawl.ended || isHeld) return statusOf(crawl, lanes, Date.now());
    const ended = { state: 'stopped', reason: 'killed', at: lastActiveAt(crawl, lanes) } as const;
    return statusOf({ ...crawl, wanted: undefined, ended }, lanes, ended.at);
  }
}
