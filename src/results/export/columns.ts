import { createWriteStream } from 'node:fs';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as z from 'zod';
import { InputError } from '../../model/errors.js';
import { recordSchema } from '../../model/record.js';
import type { ExtraField } from './choices.js';
import { joined, jsonLines } from './json-lines.js';
import type { ExportPlan } from './options.js';
import type { OutputRow } from './rows.js';

/** A `list` holds strings, and an `empty` column has had no value yet. */
export type ColumnType = 'empty' | 'boolean' | 'integer' | 'number' | 'string' | 'time' | 'list' | 'array' | 'object';

export type TypedColumn = [name: string, type: ColumnType];

/** As many as Excel has. */
const MOST_COLUMNS = 16_384;
/** Excel spills a longer cell into the next rows, where its text could start a formula. */
export const EXCEL_CELL_LENGTH = 32_767;

const EXTRA_TYPES: Record<ExtraField, ColumnType> = {
  text: 'string',
  html: 'string',
  markdown: 'string',
  links: 'list',
  headers: 'object',
  structured: 'object',
};

/** Whether the rows themselves bring columns, so that all have to be seen before the first is written. */
export const hasOpenColumns = ({ format, data, flatten }: ExportPlan): boolean =>
  format !== 'jsonl' && (data === true || flatten === true);

/** The columns that are known before any row is. */
export function fixedColumns(plan: ExportPlan): TypedColumn[] {
  if (plan.data) return [['pageUrl', 'string']];
  const columns = Object.entries(recordSchema.shape).map(([name, schema]): TypedColumn => {
    const { type, format } = z.toJSONSchema(schema);
    return [name, format === 'date-time' ? 'time' : (type as ColumnType)];
  });
  for (const field of plan.with) columns.push([field, EXTRA_TYPES[field]]);
  return plan.flatten ? columns.filter(([, type]) => type !== 'object') : columns;
}

/** Passes rows on, and adds their fields to `columns`, each with a type that holds all its values. */
export async function* surveyed(
  rows: AsyncIterable<OutputRow>,
  columns: Map<string, ColumnType>,
): AsyncGenerator<OutputRow> {
  for await (const row of rows) {
    for (const [name, value] of Object.entries(row)) {
      if (value !== undefined) columns.set(name, commonType(columns.get(name) ?? 'empty', typeOf(value)));
    }
    if (columns.size > MOST_COLUMNS) {
      throw new InputError(`The rows have over ${MOST_COLUMNS} different fields. Export them as jsonl.`);
    }
    yield row;
  }
}

function typeOf(value: unknown): ColumnType {
  if (value === null) return 'empty';
  if (Array.isArray(value)) return value.every((item) => typeof item === 'string') ? 'list' : 'array';
  return Number.isSafeInteger(value) ? 'integer' : (typeof value as ColumnType);
}

const NUMBERS: ColumnType[] = ['integer', 'number'];
const NESTED: ColumnType[] = ['list', 'array', 'object'];

function commonType(known: ColumnType, met: ColumnType): ColumnType {
  if (known === met || met === 'empty' || known === 'time') return known;
  if (known === 'empty') return met;
  if (NUMBERS.includes(known) && NUMBERS.includes(met)) return 'number';
  return NESTED.includes(known) || NESTED.includes(met) ? 'object' : 'string';
}

/** A second walk of a running crawl could meet new fields, so the rows wait on disk until all columns are known. */
export async function* afterSurvey<T>(
  rows: AsyncIterable<OutputRow>,
  known: TypedColumn[],
  write: (rows: AsyncIterable<OutputRow>, columns: TypedColumn[]) => AsyncIterable<T>,
): AsyncGenerator<T> {
  const columns = new Map(known);
  const folder = await mkdtemp(join(tmpdir(), 'ripplecrawl-export-'));
  try {
    const spool = join(folder, 'rows.jsonl');
    await pipeline(joined(jsonLines(surveyed(rows, columns))), createWriteStream(spool));
    yield* write(rowsIn(spool), [...columns]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function* rowsIn(path: string): AsyncGenerator<OutputRow> {
  const file = await open(path);
  try {
    for await (const line of file.readLines()) yield JSON.parse(line);
  } finally {
    await file.close();
  }
}

/** An item may have a field that is called `constructor`, or lack it. */
export const cellOf = (row: OutputRow, name: string): unknown => (Object.hasOwn(row, name) ? row[name] : undefined);
