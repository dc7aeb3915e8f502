/** JSON allows these raw, but many readers end a line at them. */
const OTHER_LINE_ENDS = /[\x85\u2028\u2029]/g;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** JSON that any reader takes for one line. */
export const toJsonLine = (value: unknown): string => JSON.stringify(value).replace(OTHER_LINE_ENDS, escaped);

export async function* jsonLines(rows: AsyncIterable<object> | Iterable<object>): AsyncGenerator<string> {
  for await (const row of rows) yield `${toJsonLine(row)}\n`;
}

const WRITE_LENGTH = 64 * 1024;

/** A write for each line would cost more than making the line. */
export async function* joined(texts: AsyncIterable<string>): AsyncGenerator<string> {
  let held = '';
  try {
    for await (const text of texts) {
      held += text;
      if (held.length < WRITE_LENGTH) continue;
      const full = held;
      held = '';
      yield full;
    }
  } finally {
    // Also what came before a fault.
    if (held) yield held;
  }
}
