/** Text from a site must not move the cursor or set the terminal's title. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, '\ufffd');

/** Messages for people go to stderr, so that stdout holds only results. */
export const tell = (message: string): void => console.error(printable(message));

/** The first column to the left, and the others to the right. */
export function table(rows: string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map(
    (row) => `  ${row.map((cell, i) => (i ? cell.padStart(width(i)) : cell.padEnd(width(i)))).join('  ')}`,
  );
}
