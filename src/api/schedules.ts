import type { CrawlRow } from '../storage/rows.js';
import type { Backend } from './backend.js';
import { claimId } from './ids.js';
import { findNewest, isFinished } from './removal.js';
import { parseRunRequest } from './run-request.js';
import { launchIfOverdue, start } from './runs.js';

/** What a schedule's rule sends each time that it fires. */
export interface Firing {
  schedule: string;
  /** As for POST /crawls. */
  body: Record<string, unknown>;
}

/** Starts the schedule's next crawl, since its last finished one, unless one of its crawls is running. */
export async function fireSchedule(
  backend: Backend,
  { schedule, body }: Firing,
): Promise<{ started: string } | { stillRunning: string }> {
  let newest: CrawlRow | undefined;
  const found = await findNewest(backend.table, (crawl) => {
    if (crawl.schedule !== schedule) return false;
    newest ??= crawl;
    return !crawl.ended || isFinished(crawl);
  });
  if (found && !found.ended) return { stillRunning: (await launchIfOverdue(backend, found)).id };

  // Firings that overlap have seen the same newest crawl, and so get one id. No header can hold this key.
  const id = await claimId(backend, `${schedule}\n${newest?.id}`, {});
  const run = parseRunRequest({ ...body, since: found?.id }, 'start');
  await start(backend, id, run, schedule);
  return { started: id };
}
