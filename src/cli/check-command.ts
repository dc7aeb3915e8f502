import { type Command, Option } from 'commander';
import { CHECK_FORMATS } from '../results/check/faults.js';
import { addCrawlFlags } from './crawl-command.js';
import type { CheckFlags } from './run-check.js';

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .description('Find broken pages, assets and anchors, and the links to mend')
    .argument('[url-or-crawl...]', "Seeds to crawl first, or a stored crawl's folder or id")
    .option('--baseline <file>', 'Count only faults that are not in this earlier output of --json')
    .addOption(new Option('--json', 'Print the faults as JSON Lines').conflicts('format'))
    .addOption(new Option('--format <name>', 'By default the ending of --to decides, else text').choices(CHECK_FORMATS))
    .option('--to <file>', 'A file, in place of stdout')
    .option('--no-anchors', 'Do not look for missing anchors')
    .option('--out <dir>', 'Keep the crawl, in this folder')
    .optionsGroup('Options of the crawl:');
  const readOptions = addCrawlFlags(command);
  command.action(async (targets: string[], flags: CheckFlags) => {
    const options = readOptions();
    await (await import('./run-check.js')).runCheck(targets, flags, options);
  });
}
