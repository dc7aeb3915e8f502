import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULTS, type Options, OWNER_OPTIONS } from '../model/options.js';
import { addOptionFlags, collect } from './flags.js';
import type { ListFlags } from './run-list.js';
import type { ServeFlags } from './run-serve.js';
import type { UiFlags } from './run-ui.js';
import { API_FLAG } from './target-command.js';

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

/** Adds the flags of whoever runs a server, which its callers cannot set. */
function addOwnerFlags(command: Command, port: number): () => Options {
  command
    .option('--port <n>', 'The port to listen on; 0 picks a free one', wholeNumber(0, 65_535), port)
    .option('--crawler <file>', 'A module whose handlers run in every crawl, and whose options are the defaults')
    .option(
      '--max-ceiling <n>',
      'The highest ceiling that a caller may ask for',
      wholeNumber(1, 1e12),
      DEFAULTS.ceiling,
    );
  return addOptionFlags(command, OWNER_OPTIONS);
}

/** The commands that serve crawls, and those that make sense only where there are many. */
export function addApiCommands(program: Command): void {
  const ui = program
    .command('ui')
    .description('Open the console for a folder or a stack')
    .argument('[folder]', 'The folder of a crawl, or of serve')
    .option(...API_FLAG)
    .option('--no-open', 'Only print the address');
  const readUiOptions = addOwnerFlags(ui, 0);
  ui.action(async (folder: string | undefined, flags: UiFlags) =>
    (await import('./run-ui.js')).runUi(folder, flags, readUiOptions()),
  );

  const serve = program
    .command('serve')
    .description("Serve the stack's HTTP API and the console on this machine")
    .option('--out <dir>', 'The folder for all its crawls', 'ripplecrawl-served')
    .option('--host <address>', 'The address to listen on. Beyond loopback, it needs RIPPLECRAWL_TOKEN.', '127.0.0.1');
  const readServeOptions = addOwnerFlags(serve, 7878);
  serve.action(async (flags: ServeFlags) => (await import('./run-serve.js')).runServe(flags, readServeOptions()));

  program
    .command('list')
    .description('List the crawls of a stack or of serve, newest first')
    .requiredOption(...API_FLAG)
    .option('--state <state>', 'Only those that are running, finished, stopped or failed')
    .option('--label <key=value>', 'Only those with this label (repeatable)', collect)
    .option('--json', 'Print them as JSON Lines')
    .action(async (flags: ListFlags) => (await import('./run-list.js')).runList(flags));

  program
    .command('delete')
    .description('Delete an ended crawl from a stack or from serve')
    .argument('<id>', "The crawl's id")
    .requiredOption(...API_FLAG)
    .action(async (id: string, { api }: { api: string }) => (await import('./run-delete.js')).runDelete(id, api));
}
