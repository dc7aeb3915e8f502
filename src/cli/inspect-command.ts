import type { Command } from 'commander';
import { addOptionFlags } from './flags.js';
import type { InspectFlags } from './run-inspect.js';
import { API_FLAG } from './target-command.js';

/** The crawl options that bear on one page. */
const OPTIONS = [
  'headers',
  'userAgent',
  'timeoutMs',
  'maxBodyBytes',
  'ignoreRobots',
  'render',
  'renderAuto',
  'waitFor',
  'click',
  'scroll',
  'chromium',
  'proxy',
  'ca',
  'allowPrivate',
  'allowRanges',
] as const;

export function addInspectCommand(program: Command): void {
  const command = program
    .command('inspect')
    .description('Try a selector or a handler on one page, and store nothing')
    .argument('<url>', 'The page')
    .option('--from <crawl>', 'Take the page from this crawl, with no request')
    .option(...API_FLAG)
    .option('--crawler <file>', 'The module whose handler to run')
    .option('--type <type>', 'Picks the handler')
    .option('--select <css>', 'Show the elements that match')
    .option('--json', 'Print it as JSON');
  const readOptions = addOptionFlags(command, OPTIONS);
  command.action(async (url: string, flags: InspectFlags) => {
    const options = readOptions();
    process.exitCode = await (await import('./run-inspect.js')).runInspect(url, flags, options);
  });
}
