import { exitCodeOf } from './exit.js';
import { Progress } from './progress.js';
import { fullStatus, summary } from './summary.js';
import { type TargetFlags, withTarget } from './target.js';

export interface StatusFlags extends TargetFlags {
  json?: boolean;
  watch?: boolean;
}

export function runStatus(crawl: string, flags: StatusFlags): Promise<void> {
  return withTarget(crawl, { ...flags, latest: true }, async ({ source, whereabouts, follow }) => {
    const progress = new Progress();
    const status = flags.watch ? await follow(progress.show).finally(() => progress.clear()) : await source.status();
    console.log(flags.json ? JSON.stringify(status, null, 2) : fullStatus(status, whereabouts));
    if (flags.watch) process.exitCode = exitCodeOf(status);
  });
}

export function runStop(crawl: string, flags: TargetFlags): Promise<void> {
  return withTarget(crawl, { ...flags, latest: true }, async ({ source, whereabouts, askToStop, follow }) => {
    if ((await source.status()).state === 'running') await askToStop();
    else console.error('The crawl is not running.');
    console.error(summary(await follow(), whereabouts));
  });
}
