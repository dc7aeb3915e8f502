import { ROUNDS_PER_RUN } from '../../model/queued-url.js';
import type { Commit } from '../commit/follow.js';
import { RedirectChains } from '../commit/redirect-loops.js';
import { toChunks } from '../frontier/chunks.js';
import type { ClosingJob } from './scanning.js';
import { closingQueue, force, nextStretch } from './scanning.js';

// A gate is a URL that pages redirect to until it has set a cookie, such as one that asks for consent. It is requested
// once, so it leads back to one of them at most. When all else is done, the others are requested again.

const JOB: ClosingJob = { kind: 'gates' };

/** One row serves for any number of gates, since it is not read until no request is under way. */
export function addGatesJob({ context, revisions }: Commit): void {
  const source =
    context.crawl.grants[context.lane]?.closing === undefined ? `run${context.crawl.run}` : revisions.source;
  revisions.addChunks(toChunks(context.crawl.id, source, closingQueue(context.lane, JOB), JOB));
}

export async function passGatesAgain(commit: Commit, job: ClosingJob): Promise<void> {
  const { table, crawl } = commit.context;
  const chains = new RedirectChains(commit.context);
  for (const row of await nextStretch(commit, job, { table, id: crawl.id })) {
    const { state, role, redirect, triedAt = Infinity, triedRound = 0, hops } = row.value;
    if (state !== 'redirected' || role || !redirect || (hops && redirect.cookieAt)) continue;
    // A gate that sets a new cookie each time would otherwise be passed for ever.
    if (triedRound % ROUNDS_PER_RUN > 1) continue;
    for await (const [, hop] of chains.from(redirect.to)) {
      if ((hop?.redirect?.cookieAt ?? 0) >= triedAt) force(commit, row, triedRound + 1);
    }
  }
}
