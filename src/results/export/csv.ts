import { createWriteStream } from 'node:fs';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify/sync';
import { InputError } from '../../model/errors.js';
import { recordSchema } from '../../model/record.js';
import { jsonLines } from './json-lines.js';
import type { Row } from './rows.js';
import type { ExportTotals } from './select.js';

export const RECORD_COLUMNS = recordSchema.keyof().options;

/** Without it Excel reads the file in the machine's legacy charset. */
const BYTE_ORDER_MARK = '\ufeff';

/** Excel spills a longer cell into the next rows, where its text could start a formula. */
export const EXCEL_CELL_LENGTH = 32_767;
const EXCEL_COLUMNS = 16_384;

/** Some spreadsheets trim a cell first, and some take the full-width signs too. */
const FORMULA = /^[\s\p{Cc}]*[=+\-@＝＋－＠]|^[\t\r]/u;

export async function* csvLines(
  rows: AsyncIterable<Row>,
  columns: string[],
  totals: ExportTotals,
): AsyncGenerator<string> {
  function toCell(value: unknown): string | number {
    if (typeof value === 'number') return value;
    const text = typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);
    const inert = FORMULA.test(text) ? `'${text}` : text;
    if (inert.length <= EXCEL_CELL_LENGTH) return inert;
    totals.cutCells++;
    return `${inert.slice(0, EXCEL_CELL_LENGTH - 1).toWellFormed()}…`;
  }
  const toLine = (values: unknown[]): string =>
    stringify([values.map(toCell)], { record_delimiter: 'windows', quoted_match: /[\r\n\t;]/ });

  yield BYTE_ORDER_MARK + toLine(columns);
  for await (const row of rows) yield toLine(columns.map((name) => (Object.hasOwn(row, name) ? row[name] : '')));
}

/** The header needs the fields of all items. A second walk of a running crawl could meet new ones, so rows wait on disk. */
export async function* dataCsvLines(rows: AsyncIterable<Row>, totals: ExportTotals): AsyncGenerator<string> {
  const columns = new Set(['pageUrl']);
  async function* noted(): AsyncGenerator<Row> {
    for await (const row of rows) {
      for (const name of Object.keys(row)) columns.add(name);
      if (columns.size > EXCEL_COLUMNS) {
        throw new InputError(`The emitted items have over ${EXCEL_COLUMNS} different fields. Export them as jsonl.`);
      }
      yield row;
    }
  }
  const folder = await mkdtemp(join(tmpdir(), 'ripplecrawl-export-'));
  try {
    const spool = join(folder, 'rows.jsonl');
    await pipeline(jsonLines(noted()), createWriteStream(spool));
    yield* csvLines(rowsIn(spool), [...columns], totals);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function* rowsIn(path: string): AsyncGenerator<Row> {
  const file = await open(path);
  try {
    for await (const line of file.readLines()) yield JSON.parse(line);
  } finally {
    await file.close();
  }
}
