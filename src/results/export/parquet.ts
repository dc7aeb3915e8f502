import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { type ColumnType, cellOf, type TypedColumn } from './columns.js';
import type { OutputRow } from './rows.js';

/** A row group is held in memory until it has about this many bytes, counting `CELL_BYTES` for each cell. */
const GROUP_BYTES = 32 * 1024 * 1024;
const CELL_BYTES = 16;

interface ParquetColumn {
  schema: Omit<SchemaElement, 'name'>;
  /** The elements below it. */
  nested?: SchemaElement[];
  encode?(value: never): unknown;
}

const STRING: ParquetColumn = { schema: { type: 'BYTE_ARRAY', converted_type: 'UTF8' }, encode: String };
const JSON_TEXT: ParquetColumn = { schema: { type: 'BYTE_ARRAY', converted_type: 'JSON' } };

const TYPES: Record<ColumnType, ParquetColumn> = {
  empty: STRING,
  string: STRING,
  boolean: { schema: { type: 'BOOLEAN' } },
  integer: { schema: { type: 'INT64' }, encode: BigInt },
  number: { schema: { type: 'DOUBLE' } },
  time: { schema: { type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' }, encode: (time: string) => new Date(time) },
  list: {
    schema: { converted_type: 'LIST', num_children: 1 },
    nested: [
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      { name: 'element', repetition_type: 'OPTIONAL', ...STRING.schema },
    ],
  },
  array: JSON_TEXT,
  object: JSON_TEXT,
};

/** Yields the file one row group at a time. */
export async function* parquetBytes(rows: AsyncIterable<OutputRow>, columns: TypedColumn[]): AsyncGenerator<Buffer> {
  const schema = columns.flatMap(([name, type]): SchemaElement[] => [
    { name, repetition_type: 'OPTIONAL', ...TYPES[type].schema },
    ...(TYPES[type].nested ?? []),
  ]);
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema: [{ name: 'root', num_children: columns.length }, ...schema] });
  const group = columns.map(([name, type]) => ({ name, encode: TYPES[type].encode, data: [] as unknown[] }));
  let bytes = 0;

  function writeGroup(): void {
    const columnData = group.map(({ name, data }) => ({ name, data: data.splice(0), offsetIndex: false }));
    file.write({ columnData, rowGroupSize: Infinity });
    bytes = 0;
  }
  function takeBytes(): Buffer {
    const taken = Buffer.from(writer.getBuffer());
    writer.index = 0;
    return taken;
  }

  for await (const row of rows) {
    for (const { name, encode, data } of group) {
      const value = cellOf(row, name) ?? null;
      data.push(value !== null && encode ? encode(value as never) : value);
      bytes += CELL_BYTES + lengthOf(value);
    }
    if (bytes < GROUP_BYTES) continue;
    writeGroup();
    yield takeBytes();
  }
  writeGroup();
  file.finish();
  yield takeBytes();
}

function lengthOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  return typeof value === 'object' && value !== null ? JSON.stringify(value).length : 0;
}
