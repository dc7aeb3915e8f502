import { InputError } from '../model/errors.js';
import { EXCEL_CELL_LENGTH } from '../results/export/csv.js';
import { exportCrawl } from '../results/export/export.js';
import { type ExportOptions, toPlan } from '../results/export/options.js';
import { counted, number } from '../results/figures.js';
import { destinationOf, writeOutput } from './output.js';
import { type TargetFlags, withTarget } from './target.js';
import { printable } from './terminal.js';

export type ExportFlags = TargetFlags & Omit<ExportOptions, 'to' | 'signal'> & { to?: string };

const NOUNS = { jsonl: 'record', csv: 'record', warc: 'response', markdown: 'page' };

export async function runExport(crawl: string, flags: ExportFlags): Promise<void> {
  const { format, data, state, type, url, exclude } = flags;
  const plan = toPlan({ to: destinationOf(flags.to), format, with: flags.with, data, state, type, url, exclude });
  if (plan.format === 'warc' && plan.to === process.stdout && process.stdout.isTTY) {
    throw new InputError('A WARC is not text. Name a file, as in --to crawl.warc.gz');
  }
  await withTarget(crawl, flags, ({ source }) =>
    writeOutput(async (signal) => {
      const { written, cutCells } = await exportCrawl(source, { ...plan, signal });
      const what = counted(written, data ? 'item' : NOUNS[plan.format]);
      if (typeof plan.to === 'string') console.error(printable(`Wrote ${what} to ${plan.to}`));
      else if (written === 0) console.error(`Found ${what} to export.`);
      if (cutCells > 0) {
        const limit = `the ${number(EXCEL_CELL_LENGTH)} characters that Excel can hold`;
        console.error(`Cut ${counted(cutCells, 'cell')} to ${limit}. JSON Lines has the whole text.`);
      }
    }),
  );
}
