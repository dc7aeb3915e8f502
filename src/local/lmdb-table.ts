import { chmodSync, existsSync } from 'node:fs';
import { type Database, open, type RootDatabase } from 'lmdb';
import type { Key, Range, Row, Table } from '../storage/ports.js';
import { isCut } from './table-check.js';
import { WriteError } from './write-error.js';

/** A space sorts before every character of a key, so a partition's rows lie together. */
const toKey = ({ pk, sk }: Key): string => `${pk} ${sk}`;

/**
 * URL rows are nearly all of a table, and LZ4 with their usual words as its dictionary halves them. The dictionary is
 * part of the stored format. Other rows stay plain, so that an earlier release can tell that the format is too new.
 */
const URL_ROWS = {
  threshold: 64,
  dictionary: Buffer.from(
    '","role":"external","reason":"http-status","leftOut":{"out-of-scope":,"change":"unchanged","items":1,"ancestry":"' +
      '.html{"url":"https://www.","depth":1,"parent":"http://","seed":"https://","state":"pending","state":"fetched",' +
      '"attempts":0,"attempts":1,"failures":0,"foundBy":"00000000.0","expandedAt":1,"seq":1,"triedRound":0,' +
      '"triedAt":17,"record":{"lane":0,"seq":1,"offset":1,"length":1,"line":1}}',
  ),
};

/** The embedded table. Several processes may have it open, which is how `status` and `stop` reach a running crawl. */
export class LmdbTable implements Table {
  readonly #db: RootDatabase;
  /** The same database, read and written with compression. */
  readonly #urls: Database;
  #hasFailed = false;

  constructor(private readonly file: string) {
    const isNew = !existsSync(file);
    if (!isNew && isCut(file)) throw new Error('MDB_CORRUPTED: the file is cut short, or is no table');
    // Batching by event turn makes promises of its own, whose rejection nobody could handle.
    this.#db = open({ path: file, noSubdir: true, encoding: 'json', useVersions: true, eventTurnBatching: false });
    this.#urls = this.#db.openDB({ name: null as never, encoding: 'json', useVersions: true, compression: URL_ROWS });
    // It holds the crawl's headers and cookies.
    if (isNew) chmodSync(file, 0o600);
  }

  async get<T>(keys: Key[]): Promise<(Row<T> | undefined)[]> {
    return keys.map((key) => this.getNow<T>(key));
  }

  getNow<T>({ pk, sk }: Key): Row<T> | undefined {
    const entry = this.#of(pk).getEntry(toKey({ pk, sk }));
    return entry && { pk, sk, value: entry.value, version: entry.version ?? 0 };
  }

  async query<T>({ pk, prefix = '', after, limit }: Range): Promise<Row<T>[]> {
    const start = toKey({ pk, sk: after ?? prefix });
    const end = toKey({ pk, sk: `${prefix}\x7f` });
    const entries = this.#of(pk).getRange({ start, end, limit, exclusiveStart: after !== undefined, versions: true });
    return Array.from(entries, ({ key, value, version = 0 }) => ({
      pk,
      sk: String(key).slice(pk.length + 1),
      value,
      version,
    }));
  }

  async put(rows: Row<object>[]): Promise<void> {
    await this.#committed(rows.map((row) => this.#of(row.pk).put(toKey(row), row.value, row.version)));
  }

  swap(rows: Row<object>[]): Promise<boolean[]> {
    return this.#committed(
      rows.map((row) => {
        const key = toKey(row);
        if (row.version > 1) return this.#of(row.pk).put(key, row.value, row.version, row.version - 1);
        return this.#db.ifNoExists(key, () => void this.#of(row.pk).put(key, row.value, row.version));
      }),
    );
  }

  async delete(keys: Key[]): Promise<void> {
    await this.#committed(keys.map((key) => this.#db.remove(toKey(key))));
  }

  async close(): Promise<void> {
    // After a failed commit it would wait for ever for that commit's flush.
    if (!this.#hasFailed) await this.#db.close();
  }

  #of(pk: string): Database {
    return pk.includes('#urls#') ? this.#urls : this.#db;
  }

  /** lmdb hides the cause of a failed commit, such as a full disk, in a second promise. */
  #committed<T>(writes: Promise<T>[]): Promise<T[]> {
    return Promise.all(writes).catch(async (error: { commitError?: Promise<never> }) => {
      this.#hasFailed = true;
      throw new WriteError(this.file, (await error.commitError?.catch((cause: unknown) => cause)) ?? error);
    });
  }
}
