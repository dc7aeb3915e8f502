import type { Command } from 'commander';
import type { TargetFlags } from './target.js';
import { targetCommand } from './target-command.js';

export function addReportCommands(program: Command): void {
  targetCommand(program, 'why', 'Show the chain of links to a URL, or the rule or limit that left it out')
    .argument('<url>', 'The URL to explain')
    .option('--json', 'Print it as JSON')
    .action(async (crawl: string, url: string, flags: TargetFlags) =>
      (await import('./run-why.js')).runWhy(crawl, url, flags),
    );

  targetCommand(program, 'report', 'Write one self-contained HTML report')
    .option('--to <file>', 'The file to write; - is stdout', 'report.html')
    .action(async (crawl: string, flags: TargetFlags & { to: string }) =>
      (await import('./run-report.js')).runReport(crawl, flags),
    );
}
