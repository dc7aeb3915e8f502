import { DamagedCrawlError, InputError } from '../model/errors.js';
import type { Format } from '../results/export/choices.js';
import { EXCEL_CELL_LENGTH } from '../results/export/columns.js';
import { toPlan } from '../results/export/endings.js';
import { exportCrawl } from '../results/export/export.js';
import type { ExportRequest } from '../results/export/options.js';
import type { ExportTotals } from '../results/export/selection.js';
import { counted, number } from '../results/figures.js';
import { destinationOf, tellFault, writeOutput } from './output.js';
import { type TargetFlags, withTarget } from './target.js';
import { tell } from './terminal.js';

export type ExportFlags = TargetFlags & ExportRequest & { to?: string; sync?: boolean };

const NOUNS: Record<Format, string> = {
  jsonl: 'record',
  csv: 'record',
  parquet: 'record',
  warc: 'response',
  markdown: 'page',
  chunks: 'chunk',
  llms: 'page',
  'llms-full': 'page',
  files: 'file',
};
const BINARY: Format[] = ['warc', 'parquet', 'files'];

export async function runExport(crawl: string, { api, to, ...request }: ExportFlags): Promise<void> {
  const options = { ...request, to: destinationOf(to), onFault: tellFault };
  const { format } = toPlan(options);
  if (BINARY.includes(format) && options.to === process.stdout && process.stdout.isTTY) {
    throw new InputError(`The format ${format} is not text. Say where it goes, with --to.`);
  }
  await withTarget(crawl, { api }, ({ source }) =>
    writeOutput(async (signal) => {
      const totals = await exportCrawl(source, { ...options, signal }).catch((error) => {
        if (error instanceof DamagedCrawlError) tell('Exported all that could be read.');
        throw error;
      });
      const path = typeof options.to === 'string' ? options.to : undefined;
      for (const line of summaryOf(totals, request.data ? 'item' : NOUNS[format], path)) tell(line);
    }),
  );
}

function* summaryOf(totals: ExportTotals, noun: string, path: string | undefined): Generator<string> {
  const { written, cutCells, unconverted, unchanged = 0, deleted, matched } = totals;
  const what = counted(written, noun);
  if (deleted !== undefined)
    yield `Wrote ${what} to ${path}, deleted ${number(deleted)} and left ${number(unchanged)} unchanged`;
  else if (path !== undefined) yield `Wrote ${what} to ${path}`;
  else if (written === 0) yield `Found ${what} to export.`;
  if (matched === 0) yield '--content matched on no page, so the main content was found as usual.';
  if (unconverted > 0) yield `${counted(unconverted, 'page')} could not be converted.`;
  if (cutCells > 0) {
    const limit = `the ${number(EXCEL_CELL_LENGTH)} characters that Excel can hold`;
    yield `Cut ${counted(cutCells, 'cell')} to ${limit}. JSON Lines has the whole text.`;
  }
}
