import type { Command } from 'commander';
import type { StatusFlags } from './run-status.js';
import type { TargetFlags } from './target.js';
import { targetCommand } from './target-command.js';

export function addStatusCommands(program: Command): void {
  targetCommand(program, 'status', "Show a crawl's state, levels, hosts and counts")
    .option('--json', 'Print it as JSON')
    .option('--watch', 'Show its progress until it ends, and exit with the code that crawl would')
    .action(async (crawl: string, flags: StatusFlags) => (await import('./run-status.js')).runStatus(crawl, flags));

  targetCommand(program, 'stop', 'Commit what is fetched and stop; crawl --resume goes on').action(
    async (crawl: string, flags: TargetFlags) => (await import('./run-status.js')).runStop(crawl, flags),
  );
}
