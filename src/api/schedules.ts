import { InputError } from '../model/errors.js';
import { findCrawl } from '../storage/crawls.js';
import type { CrawlRow } from '../storage/rows.js';
import type { Backend } from './backend.js';
import { claimId } from './ids.js';
import { findNewest, isFinished } from './removal.js';
import { parseRunRequest } from './run-request.js';
import { launchIfOverdue, resume, start } from './runs.js';

/** What a schedule's rule sends each time that it fires. */
export interface Firing {
  schedule: string;
  /** As for POST /crawls. */
  body: Record<string, unknown>;
}

/**
 * Starts the schedule's next crawl, since its last finished one, unless one of its crawls is running. A crawl that ran
 * out of time is resumed instead, or a site that takes longer than `maxDuration` would never be finished.
 */
export async function fireSchedule(
  backend: Backend,
  { schedule, body }: Firing,
): Promise<{ started: string } | { resumed: string } | { stillRunning: string }> {
  let newest: CrawlRow | undefined;
  const found = await findNewest(backend.table, (crawl) => {
    if (crawl.schedule !== schedule) return false;
    newest ??= crawl;
    return !crawl.ended || isFinished(crawl);
  });
  if (found && !found.ended) return { stillRunning: (await launchIfOverdue(backend, found)).id };
  if (newest?.ended?.reason === 'max-duration' && (await tryResume(backend, newest))) return { resumed: newest.id };

  // Firings that overlap have seen the same newest crawl, and so get one id. The line break keeps this key apart
  // from every Idempotency-Key, as a header cannot hold one.
  const id = await claimId(backend, `${schedule}\n${newest?.id}`, {});
  const run = parseRunRequest({ ...body, since: found?.id }, 'start');
  await start(backend, id, run, schedule);
  return { started: id };
}

/** Returns whether the crawl has gone on, if only because a firing that overlaps has resumed it. */
async function tryResume(backend: Backend, crawl: CrawlRow): Promise<boolean> {
  try {
    await resume(backend, crawl);
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const now = await findCrawl(backend.table, crawl.id);
    return now !== undefined && now.value.run > crawl.run;
  }
}
