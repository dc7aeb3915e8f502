import type { Key, Range, Row, Table } from '../storage/ports.js';

interface Partition {
  rows: Map<string, { json: string; version: number }>;
  /** Sort keys in order. Some may be deleted, and those in `added` are not in it yet. */
  sorted: string[];
  added: string[];
}

/** Holds rows as JSON, so that no caller shares an object with the table or with another caller. */
export class MemoryTable implements Table {
  readonly #partitions = new Map<string, Partition>();

  async get<T>(keys: Key[]): Promise<(Row<T> | undefined)[]> {
    return keys.map((key) => this.#read<T>(key));
  }

  async query<T>({ pk, prefix = '', after = '', limit }: Range): Promise<Row<T>[]> {
    const sorted = this.#sortedKeys(pk);
    const rows: Row<T>[] = [];
    for (let i = firstIndex(sorted, (sk) => sk >= prefix && sk > after); rows.length < limit; i++) {
      const sk = sorted[i];
      if (!sk?.startsWith(prefix)) break;
      const row = this.#read<T>({ pk, sk });
      if (row) rows.push(row);
    }
    return rows;
  }

  async put(rows: Row<object>[]): Promise<void> {
    for (const row of rows) this.#write(row);
  }

  async swap(rows: Row<object>[]): Promise<boolean[]> {
    return rows.map((row) => {
      const isNext = (this.#partition(row.pk).rows.get(row.sk)?.version ?? 0) === row.version - 1;
      if (isNext) this.#write(row);
      return isNext;
    });
  }

  async delete(keys: Key[]): Promise<void> {
    for (const { pk, sk } of keys) this.#partition(pk).rows.delete(sk);
  }

  #partition(pk: string): Partition {
    const partition = this.#partitions.get(pk) ?? { rows: new Map(), sorted: [], added: [] };
    this.#partitions.set(pk, partition);
    return partition;
  }

  #read<T>({ pk, sk }: Key): Row<T> | undefined {
    const stored = this.#partition(pk).rows.get(sk);
    return stored && { pk, sk, value: JSON.parse(stored.json), version: stored.version };
  }

  #write({ pk, sk, value, version }: Row<object>): void {
    const { rows, added } = this.#partition(pk);
    if (!rows.has(sk)) added.push(sk);
    rows.set(sk, { json: JSON.stringify(value), version });
  }

  /** Merges the new keys in. The sort is quick, since nearly all of its input is in order. */
  #sortedKeys(pk: string): string[] {
    const partition = this.#partition(pk);
    const { rows, sorted, added } = partition;
    if (added.length === 0 && sorted.length <= 2 * rows.size) return sorted;
    partition.sorted = sorted
      .concat(added.splice(0))
      .sort()
      .filter((sk, i, all) => sk !== all[i - 1] && rows.has(sk));
    return partition.sorted;
  }
}

function firstIndex(sorted: string[], isPast: (sk: string) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(sorted[middle] ?? '')) high = middle;
    else low = middle + 1;
  }
  return low;
}
