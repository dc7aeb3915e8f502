import { chmodSync, existsSync } from 'node:fs';
import { open, type RootDatabase } from 'lmdb';
import type { Key, Range, Row, Table } from '../storage/ports.js';
import { isCut } from './table-check.js';
import { WriteError } from './write-error.js';

/** A space sorts before every character of a key, so a partition's rows lie together. */
const toKey = ({ pk, sk }: Key): string => `${pk} ${sk}`;

/** The embedded table. Several processes may have it open, which is how `status` and `stop` reach a running crawl. */
export class LmdbTable implements Table {
  readonly #db: RootDatabase;
  #hasFailed = false;

  constructor(private readonly file: string) {
    const isNew = !existsSync(file);
    if (!isNew && isCut(file)) throw new Error('MDB_CORRUPTED: the file is cut short, or is no table');
    // Batching by event turn makes promises of its own, whose rejection nobody could handle.
    this.#db = open({ path: file, noSubdir: true, encoding: 'json', useVersions: true, eventTurnBatching: false });
    // It holds the crawl's headers and cookies.
    if (isNew) chmodSync(file, 0o600);
  }

  async get<T>(keys: Key[]): Promise<(Row<T> | undefined)[]> {
    return keys.map((key) => this.getNow<T>(key));
  }

  getNow<T>({ pk, sk }: Key): Row<T> | undefined {
    const entry = this.#db.getEntry(toKey({ pk, sk }));
    return entry && { pk, sk, value: entry.value, version: entry.version ?? 0 };
  }

  async query<T>({ pk, prefix = '', after, limit }: Range): Promise<Row<T>[]> {
    const start = toKey({ pk, sk: after ?? prefix });
    const end = toKey({ pk, sk: `${prefix}\x7f` });
    const entries = this.#db.getRange({ start, end, limit, exclusiveStart: after !== undefined, versions: true });
    return Array.from(entries, ({ key, value, version = 0 }) => ({
      pk,
      sk: String(key).slice(pk.length + 1),
      value,
      version,
    }));
  }

  async put(rows: Row<object>[]): Promise<void> {
    await this.#committed(rows.map((row) => this.#db.put(toKey(row), row.value, row.version)));
  }

  swap(rows: Row<object>[]): Promise<boolean[]> {
    return this.#committed(
      rows.map((row) => {
        const key = toKey(row);
        if (row.version > 1) return this.#db.put(key, row.value, row.version, row.version - 1);
        return this.#db.ifNoExists(key, () => void this.#db.put(key, row.value, row.version));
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

  /** lmdb hides the cause of a failed commit, such as a full disk, in a second promise. */
  #committed<T>(writes: Promise<T>[]): Promise<T[]> {
    return Promise.all(writes).catch(async (error: { commitError?: Promise<never> }) => {
      this.#hasFailed = true;
      throw new WriteError(this.file, (await error.commitError?.catch((cause: unknown) => cause)) ?? error);
    });
  }
}
