import { stringify } from 'csv-stringify/sync';
import { cellOf, EXCEL_CELL_LENGTH } from './columns.js';
import type { OutputRow } from './rows.js';
import type { ExportTotals } from './selection.js';

/** Without it Excel reads the file in the machine's legacy charset. */
const BYTE_ORDER_MARK = '\ufeff';

/** Each call of the library has a cost of its own. */
const ROWS_PER_CALL = 100;

/** Some spreadsheets trim a cell first, and some take the full-width signs too. */
const FORMULA = /^[\s\p{Cc}]*[=+\-@＝＋－＠]|^[\t\r]/u;

export async function* csvLines(
  rows: AsyncIterable<OutputRow> | Iterable<OutputRow>,
  columns: string[],
  totals: Pick<ExportTotals, 'cutCells'>,
): AsyncGenerator<string> {
  function toCell(value: unknown): string | number | undefined {
    if (value === undefined || value === null) return undefined;
    if (typeof value === 'number') return value;
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    const inert = FORMULA.test(text) ? `'${text}` : text;
    if (inert.length <= EXCEL_CELL_LENGTH) return inert;
    totals.cutCells++;
    return `${inert.slice(0, EXCEL_CELL_LENGTH - 1).toWellFormed()}…`;
  }
  const held = [columns.map((name) => toCell(name))];
  const takeLines = (): string => stringify(held.splice(0), { record_delimiter: 'windows', quoted_match: /[\r\n\t;]/ });

  yield BYTE_ORDER_MARK;
  for await (const row of rows) {
    if (held.push(columns.map((name) => toCell(cellOf(row, name)))) === ROWS_PER_CALL) yield takeLines();
  }
  yield takeLines();
}
