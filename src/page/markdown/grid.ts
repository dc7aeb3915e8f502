import { names } from '../tags.js';
import { type Element, findAll } from '../tree.js';

/** A Markdown cell is one line, and cannot hold these. */
const TOO_BIG_FOR_A_CELL = names('table pre h1 h2 h3 h4 h5 h6');
/** Spans and ragged rows may make a grid this many times as large as its cells, and no more. */
const MOST_PADDING = 10;

const isCell = ({ name }: Element): boolean => name === 'td' || name === 'th';

/** A table's cells in even rows, with gaps where one spans. `undefined` if the table only lays out the page. */
export function gridOf(table: Element): (Element | undefined)[][] | undefined {
  if (table.attributes.role === 'presentation') return undefined;
  if (findAll(table, ({ name }) => TOO_BIG_FOR_A_CELL.has(name)).length > 0) return undefined;
  const rows = findAll(table, ({ name }) => name === 'tr').map((row) => findAll(row, isCell));
  const cells = rows.flat().length;
  if (cells < 2 || cells < findAll(table, isCell).length) return undefined;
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

const spanOf = (attribute = ''): number => Math.max(1, Number.parseInt(attribute, 10) || 1);
