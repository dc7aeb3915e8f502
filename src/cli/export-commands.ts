import type { Command } from 'commander';
import { CHANGES, STATES } from '../model/record.js';
import { EXTRA_FIELDS, FORMATS } from '../results/export/choices.js';
import { collect, commaList } from './flags.js';
import type { ChangesFlags } from './run-changes.js';
import type { ExportFlags } from './run-export.js';
import { targetCommand } from './target-command.js';

const collectList = (value: string, earlier: string[] = []): string[] => [...earlier, ...commaList([value])];

const withFilters = (command: Command): Command =>
  command
    .option('--change <list>', `Only pages that are ${CHANGES.join(', ')}`, collectList)
    .option('--type <list>', 'Only these request types, or content types such as text/html or image/*', collectList)
    .option('--url <re>', 'Only URLs in which one of these patterns is found (repeatable)', collect)
    .option('--exclude <re>', 'No URL in which one of these patterns is found (repeatable)', collect);

export function addExportCommands(program: Command): void {
  const exporting = targetCommand(program, 'export', 'Write the results as a table, as Markdown, as chunks or as files')
    .option('--format <name>', `One of ${FORMATS.join(', ')}. By default the ending of --to decides, else jsonl`)
    .option('--to <path>', 'A file, or for markdown and files a folder, in place of stdout; .gz compresses')
    .option('--sync', 'For a folder: write only the files that differ, and delete those of pages that are gone')
    .option('--with <fields>', `Add fields: ${EXTRA_FIELDS.join(', ')}`, collectList)
    .option('--data', 'One row for each emitted item, in place of the records')
    .option('--flatten', 'In CSV and Parquet, give each nested field a column, such as price.amount')
    .option('--content <css>', 'Choose the main content, for Markdown')
    .option('--remove <css>', 'Leave these elements out of Markdown')
    .option('--no-links', 'Keep only the text of links in Markdown, and no images')
    .option('--chunk-size <n>', 'The most characters in a chunk (default: 2000)', Number)
    .option('--state <list>', `Only records in these states: ${STATES.join(', ')}`, collectList);
  withFilters(exporting).action(async (crawl: string, flags: ExportFlags) =>
    (await import('./run-export.js')).runExport(crawl, flags),
  );

  const listing = targetCommand(program, 'changes', 'List the pages that were added, changed or removed')
    .option('--json', 'Print a line of JSON for each page')
    .option('--diff', 'Add a diff of the Markdown, and the fields of emitted data that differ');
  withFilters(listing).action(async (crawl: string, flags: ChangesFlags) =>
    (await import('./run-changes.js')).runChanges(crawl, flags),
  );
}
