import { writeReport } from '../results/report/report.js';
import { destinationOf, writeOutput } from './output.js';
import { type TargetFlags, withTarget } from './target.js';
import { tell } from './terminal.js';

export function runReport(crawl: string, flags: TargetFlags & { to: string }): Promise<void> {
  const to = destinationOf(flags.to);
  return withTarget(crawl, flags, ({ source, whereabouts }) =>
    writeOutput(async (signal) => {
      await writeReport(source, to, { whereabouts, signal });
      if (typeof to === 'string') tell(`Wrote the report to ${to}. Open it in a browser.`);
    }),
  );
}
