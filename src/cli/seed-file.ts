import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { parse } from 'csv-parse';
import { DecodeStream } from 'encoding-sniffer';
import { InputError, messageOf } from '../model/errors.js';
import { type Seed, toSeed } from '../model/seeds.js';
import { CSV_OPTIONS, type Layout, layoutOf, tidyCell } from './seed-layout.js';

const SAMPLE_LINES = 200;
/** A title, a note and the column names. */
const MOST_HEADINGS = 10;
const MEANT_AS_URL = /:\/|^(https?|www)\b[^\s]/i;

interface SeedLine {
  number: number;
  cells: string[];
}

/** Streams the seeds of a list or a table, from a file or from stdin for `-`. */
export async function* readSeedFile(file: string): AsyncGenerator<Seed> {
  const bytes = file === '-' ? process.stdin : createReadStream(file);
  const input = pipeline(bytes, new DecodeStream({ defaultEncoding: 'utf-8' }), () => {});
  const texts = createInterface({ input, crlfDelay: Infinity })[Symbol.asyncIterator]();
  let place = file;
  try {
    const sample: string[] = [];
    while (sample.length < SAMPLE_LINES) {
      const { value, done } = await texts.next();
      if (done) break;
      sample.push(value);
    }
    if (sample.some((text) => text.includes('\0')))
      throw new Error('it is not text. Save it as CSV, or as plain text.');
    const layout = layoutOf(sample, /\.[ct]sv$/i.test(file));
    const seedIn = seedReader(layout);
    for await (const { number, cells } of linesOf(sample, texts, layout)) {
      place = `${file}, line ${number}`;
      const seed = seedIn(cells);
      if (seed) yield seed;
    }
  } catch (error) {
    throw new InputError(`${place}: ${messageOf(error)}`);
  }
}

async function* linesOf(
  sample: string[],
  rest: AsyncIterable<string>,
  { delimiter }: Layout,
): AsyncGenerator<SeedLine> {
  let number = 0;
  if (delimiter === undefined) {
    for (const text of sample) yield { number: ++number, cells: [text] };
    for await (const text of rest) yield { number: ++number, cells: [text] };
    return;
  }
  async function* all(): AsyncGenerator<string> {
    yield `${sample.join('\n')}\n`;
    for await (const text of rest) yield `${text}\n`;
  }
  for await (const { info, record } of pipeline(all, parse({ ...CSV_OPTIONS, delimiter, info: true }), () => {})) {
    yield { number: info.lines, cells: record };
  }
}

/** Returns the function that gives a line's seed. It passes over headings and lines without one, and no bad URL. */
function seedReader({ column }: Layout): (cells: string[]) => Seed | undefined {
  const headings: string[] = [];
  let hasSeeds = false;
  return (cells) => {
    const cell = tidyCell(cells[column]);
    if (!cell && cells.some((other) => /^https?:\/\//i.test(tidyCell(other))) && cells.length <= column) {
      throw new Error('its URL is not in the column of the others');
    }
    if (!cell || cell.startsWith('#') || headings.includes(cell)) return undefined;
    if (cell.includes('\ufffd') && MEANT_AS_URL.test(cell)) throw new Error('it is not UTF-8. Save the file as that.');
    try {
      const seed = toSeed(cell);
      hasSeeds = true;
      return seed;
    } catch (error) {
      if (hasSeeds || MEANT_AS_URL.test(cell.split(/\s/, 1).join('')) || headings.push(cell) > MOST_HEADINGS)
        throw error;
      return undefined;
    }
  };
}
