import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { number } from '../../results/figures.js';
import { Empty } from './layout.js';

export interface Column<T> {
  name: string;
  /** A `number` or a `word` takes no more room than it needs. Other cells wrap. */
  kind?: 'number' | 'word';
  cell(row: T): ComponentChildren;
}

export interface Rows<T> {
  rows: T[];
  /** Asks for so many rows in all. It is there while the list may go on past `rows`. */
  loadUpTo?(count: number): void;
  /** What to say if there are none. */
  empty?: ComponentChildren;
  /** How many to show at first. */
  first?: number;
}

export const FIRST_ROWS = 50;
const MORE_ROWS = 100;

/** Only the rows that were asked for become elements. On a narrow screen, each row becomes a block of its own. */
export function Table<T>(props: Rows<T> & { columns: Column<T>[] }): VNode {
  const { columns, rows, loadUpTo, empty = 'None.', first = FIRST_ROWS } = props;
  const [wanted, setWanted] = useState(first);
  const body = useRef<HTMLTableSectionElement>(null);
  const focusAt = useRef<number>(undefined);
  const shown = rows.slice(0, wanted);
  const hasMore = rows.length > shown.length || loadUpTo !== undefined;

  // The keyboard goes on at the first new row, as the button may be gone.
  useEffect(() => {
    if (focusAt.current === undefined || (focusAt.current >= shown.length && hasMore)) return;
    body.current?.rows[Math.min(focusAt.current, shown.length - 1)]?.focus();
    focusAt.current = undefined;
  });

  function showMore(): void {
    focusAt.current = shown.length;
    setWanted(shown.length + MORE_ROWS);
    loadUpTo?.(shown.length + MORE_ROWS);
  }

  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} class={kind} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body}>
          {shown.map((row, index) => (
            <tr key={index} tabIndex={-1}>
              {columns.map(({ name, kind, cell }) => (
                <td key={name} class={kind} data-label={name}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {hasMore && (
        <p class="more">
          <button type="button" onClick={showMore}>
            Show more
          </button>
          <span class="quiet">
            {number(shown.length)} {loadUpTo ? 'so far' : `of ${number(rows.length)}`}
          </span>
        </p>
      )}
    </div>
  );
}
