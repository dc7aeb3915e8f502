import type { Command } from 'commander';
import { EXTRA_FIELDS, FORMATS, STATES } from '../results/export/choices.js';
import { collect } from './flags.js';
import type { ExportFlags } from './run-export.js';
import { targetCommand } from './target-command.js';

const commaList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').flatMap((item) => item.trim() || []),
];

export function addExportCommands(program: Command): void {
  targetCommand(program, 'export', 'Stream the results as JSON Lines, CSV, WARC or Markdown')
    .option(`--format <${FORMATS.join('|')}>`, 'By default the ending of --to decides, else jsonl')
    .option('--to <path>', 'A file, or for Markdown a folder, in place of stdout; .gz compresses')
    .option('--with <fields>', `Add fields: ${EXTRA_FIELDS.join(', ')}`, commaList)
    .option('--data', 'One row for each emitted item, in place of the records')
    .option('--state <list>', `Only records in these states: ${STATES.join(', ')}`, commaList)
    .option('--type <list>', 'Only these request types, or content types such as text/html or image/*', commaList)
    .option('--url <re>', 'Only URLs in which one of these patterns is found (repeatable)', collect)
    .option('--exclude <re>', 'No URL in which one of these patterns is found (repeatable)', collect)
    .action(async (crawl: string, flags: ExportFlags) => (await import('./run-export.js')).runExport(crawl, flags));
}
