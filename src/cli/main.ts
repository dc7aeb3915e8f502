#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../model/errors.js';
import { VERSION } from '../model/version.js';
import { addApiCommands } from './api-commands.js';
import { addCheckCommand } from './check-command.js';
import { addCrawlCommand } from './crawl-command.js';
import { EXIT } from './exit.js';
import { addExportCommands } from './export-commands.js';
import { addInspectCommand } from './inspect-command.js';
import { Interruption } from './interrupt.js';
import { addReportCommands } from './report-commands.js';
import { addStatusCommands } from './status-commands.js';
import { tell } from './terminal.js';

const program = new Command('ripplecrawl')
  .description('A web crawler to leave running every night, on a laptop or on AWS.')
  .version(VERSION)
  .showSuggestionAfterError()
  .exitOverride();
addCrawlCommand(program);
addCheckCommand(program);
addStatusCommands(program);
addExportCommands(program);
addReportCommands(program);
addInspectCommand(program);
addApiCommands(program);

// Whoever reads our output, such as `head`, may have seen enough.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exitCode = EXIT.fault;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  } else if (error instanceof Interruption) {
    tell(error.message);
    process.exitCode = EXIT.interrupted;
  } else {
    if (process.env.RIPPLECRAWL_DEBUG) console.error(error);
    else tell(`error: ${messageOf(error)}`);
    process.exitCode = error instanceof InputError ? EXIT.usage : EXIT.fault;
  }
}
// A crawler module may leave timers or connections open, which must not keep the command from ending.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
