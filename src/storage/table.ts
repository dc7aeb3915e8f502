import type { Key, Range, Row, Table } from './ports.js';

export async function getOne<T>(table: Table, key: Key): Promise<Row<T> | undefined> {
  return (await table.get<T>([key]))[0];
}

export function nextVersion<T>(key: Key, previous: Row<T> | undefined, value: T): Row<T> {
  return { pk: key.pk, sk: key.sk, value, version: (previous?.version ?? 0) + 1 };
}

/**
 * Reads, changes and swaps a row until no other writer gets in between, and returns what is then stored.
 * `change` may be shown its own result, and returns `undefined` to leave the row alone.
 */
export async function update<T extends object>(
  table: Table,
  key: Key,
  change: (value: T | undefined) => T | undefined,
): Promise<T | undefined> {
  for (;;) {
    const row = await getOne<T>(table, key);
    const value = change(row?.value);
    if (!value) return row?.value;
    const [written] = await table.swap([nextVersion(key, row, value)]);
    if (written) return value;
  }
}

/** A whole range, `limit` rows at a time. */
export async function* scan<T>(table: Table, range: Range): AsyncGenerator<Row<T>[]> {
  for (let after = range.after; ; ) {
    const rows = await table.query<T>({ ...range, after });
    if (rows.length > 0) yield rows;
    if (rows.length < range.limit) return;
    after = rows.at(-1)?.sk;
  }
}
