import type { Command } from 'commander';
import type { Options } from '../model/options.js';
import { addOptionFlags, collect } from './flags.js';
import { API_FLAG } from './target-command.js';
import type { CrawlFlags } from './types.js';

/** The flags of a command that runs a crawl. Returns the function that reads the options that were typed. */
export function addCrawlFlags(command: Command): () => Options {
  command
    .option('--seeds <file>', 'One URL a line, or a CSV or TSV with a URL column; - is stdin')
    .option('--force-seed <url>', 'A seed to fetch again even if it is known (repeatable)', collect)
    .option('--crawler <file>', 'A TypeScript or JavaScript module that exports defineCrawler({...})')
    .option('--resume', 'Go on with the stored crawl; limits, pacing, headers and exclusions may be given anew')
    .option('--retry-failed', 'With --resume: force every failed request')
    .option('--overwrite', 'Replace the crawl in the folder')
    .option('--since <crawl>', "Crawl again, with that crawl's seeds and options, and download only what has changed")
    .option('--refresh', 'For cron: --since the crawl in --out, which it replaces once finished')
    .option('--replay <crawl>', "Run the handlers over that crawl's stored pages, with no request")
    .option(...API_FLAG);
  return addOptionFlags(command);
}

export function addCrawlCommand(program: Command): void {
  const command = program
    .command('crawl')
    .description('Crawl from the seed URLs, breadth first')
    .argument('[url...]', 'Seeds; a bare example.com means https')
    .option(
      '--out <dir>',
      'The folder for the crawl (default: named after the first seed); with --api, the id to resume',
    )
    .option('--json', 'Print the summary as JSON, on stdout')
    .option('--detach', "With --api: print the crawl's id, and leave it running");
  const readOptions = addCrawlFlags(command);
  command.action(async (urls: string[], flags: CrawlFlags) => {
    const options = readOptions();
    const { runCrawl } = await import('./run-crawl.js');
    process.exitCode = await runCrawl(urls, flags, options);
  });
}
