import { type Element, findAll, hasInside, tagged } from '../tree.js';

/** A Markdown cell is one line, and cannot hold these. */
const isTooBigForCell = tagged('table pre h1 h2 h3 h4 h5 h6');
/** Spans and ragged rows may make a grid this many times as large as its cells, and no more. */
const MOST_PADDING = 10;

const isRow = tagged('tr');
const isCell = tagged('td th');
const isHeadCell = tagged('th');
const isParagraph = tagged('p li');
const holdsParagraphs = (cell: Element): boolean => findAll(cell, isParagraph).length > 1;

export const rowsOf = (table: Element): Element[][] => findAll(table, isRow).map((row) => findAll(row, isCell));

/** A table's cells in even rows, with gaps where one spans. `undefined` if the table only lays out the page. */
export function gridOf(table: Element): (Element | undefined)[][] | undefined {
  if (table.attributes.role === 'presentation') return undefined;
  if (hasInside(table, isTooBigForCell)) return undefined;
  const rows = rowsOf(table);
  const cells = rows.flat().length;
  if (cells < 2 || cells < findAll(table, isCell).length) return undefined;
  if (rows.length === 1 && rows.flat().some(holdsParagraphs)) return undefined;
  const widest = (MOST_PADDING * cells) / rows.length;

  /** By column: the first row that no cell from above reaches into. */
  const freeFrom: number[] = [];
  const grid: Element[][] = [];
  for (const [y, row] of rows.entries()) {
    const placed: Element[] = [];
    let x = 0;
    for (const cell of row) {
      while ((freeFrom[x] ?? 0) > y) x++;
      placed[x] = cell;
      const end = x + spanOf(cell.attributes.colspan);
      if (end > widest) return undefined;
      while (x < end) freeFrom[x++] = y + spanOf(cell.attributes.rowspan);
    }
    if (placed.length > 0) grid.push(placed);
  }
  const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
  return grid.map((row) => Array.from({ length: width }, (_, x) => row[x]));
}

/** Whether each row is a name and its values, so that the first is no head for the others. */
export function hasHeadsAtSide([first = []]: (Element | undefined)[][]): boolean {
  const [name, ...values] = first;
  return (
    name !== undefined && isHeadCell(name) && values.some(Boolean) && !values.some((cell) => cell && isHeadCell(cell))
  );
}

const spanOf = (attribute = ''): number => Math.max(1, Number.parseInt(attribute, 10) || 1);
