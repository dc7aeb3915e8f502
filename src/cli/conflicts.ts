import { existsSync } from 'node:fs';
import { InputError } from '../model/errors.js';
import { inFolder } from '../results/whereabouts.js';
import type { CrawlFlags } from './types.js';

/** Refuses flags that do not go together, and says what to type instead. */
export function refuseConflicts(urls: string[], flags: CrawlFlags): void {
  const { api, detach, crawler, out, resume, refresh, overwrite, retryFailed, since, replay } = flags;
  const folder = out === undefined ? urls.find((url) => existsSync(url) && !url.includes('.')) : undefined;
  const conflicts: [unknown, string][] =
    api === undefined
      ? [
          [detach, '--detach needs --api, since a local crawl runs in this process'],
          [
            resume && folder,
            `Name the folder to resume with --out: ripplecrawl crawl ${inFolder(folder ?? '').resume}`,
          ],
          [refresh && folder, 'Name the folder to refresh with --out'],
        ]
      : [
          [
            crawler !== undefined,
            'An API runs only the module of its owner. Give it to the stack, or to serve --crawler.',
          ],
          [overwrite, 'With --api each crawl gets a new id, so there is nothing to overwrite'],
          [refresh, 'With --api each crawl gets a new id, so use --since ID, or a schedule of the stack'],
          [resume && (since ?? replay), '--since and --replay start a new crawl, and --resume goes on with one'],
          [resume && out === undefined, 'Name the crawl to resume, with --out ID'],
          [!resume && out !== undefined, 'With --api a new crawl gets an id, and --out only names one to --resume'],
          [retryFailed && !resume, '--retry-failed is part of a resume: add --resume --out ID'],
        ];
  const [, conflict] = conflicts.find(([applies]) => applies) ?? [];
  if (conflict) throw new InputError(conflict);
}
