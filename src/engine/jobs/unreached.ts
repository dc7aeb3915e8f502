import { queuedUrlOf } from '../../model/queued-url.js';
import type { SeedOrigin } from '../../model/seeds.js';
import { hostOf, originOf } from '../../model/url.js';
import { readLanes, readUrls } from '../../storage/crawls.js';
import { seedKey } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { UrlRow } from '../../storage/rows.js';
import { pendingIn, sumOfLanes } from '../../storage/tally.js';
import type { Commit } from '../commit/follow.js';
import type { Revision } from '../commit/revisions.js';
import type { Context } from '../context.js';
import { pagesByHost } from '../hosts/hosts.js';
import { hasPage } from '../recrawl/earlier-crawl.js';
import type { ClosingJob } from './scanning.js';
import { nextStretch, ROWS_PER_JOB } from './scanning.js';

// When a recrawl has nothing left to fetch, these two jobs look at the earlier crawl's pages that it has not reached.

/** About this many of a host's are asked for. */
const SAMPLES = 12;

/** The earlier crawl's pages in the job's stretch. */
async function earlierPages(commit: Commit, job: ClosingJob): Promise<Row<UrlRow>[]> {
  const { earlier } = commit.context;
  const rows = earlier ? await nextStretch(commit, job, { table: earlier.store.table, id: earlier.id }) : [];
  return rows.filter(({ value }) => hasPage(value));
}

function unlinkedRow(earlier: UrlRow): UrlRow {
  return { ...queuedUrlOf(earlier), role: 'unlinked', round: undefined, state: 'pending', attempts: 0, failures: 0 };
}

/**
 * If a host has lost over half of its pages, its seed may have been a login or block page. So some of the lost pages
 * are asked for. Should they give alike answers, the host is in trouble like any other, and the sweep never comes.
 */
export async function sampleUnreached(commit: Commit, job: ClosingJob): Promise<void> {
  const { context, revisions } = commit;
  const pages = await earlierPages(commit, job);
  if (!context.earlier || (await isCutShort(context))) return;
  const hosts = [...new Set(pages.map(({ value }) => hostOf(value.url)))];
  const origins = [...new Set(pages.map(({ value }) => originOf(value.seed)))];
  const [seeds, before, now] = await Promise.all([
    context.table.get<SeedOrigin>(origins.map((origin) => seedKey(context.crawl.id, origin))),
    pagesByHost(context.earlier.store.table, await context.earlier.crawl(), hosts),
    pagesByHost(context.table, context.crawl, hosts),
  ]);
  // The pages of a seed that the user has taken away are no surprise.
  const seeded = new Set(seeds.map((row) => row?.value.origin));
  for (const { sk: id, value } of pages) {
    const [had = 0, has = 0] = [before[hostOf(value.url)], now[hostOf(value.url)]];
    const isDrawn = Number.parseInt(id.slice(-6), 16) % had < SAMPLES;
    if (has * 2 >= had || !isDrawn || value.method || !seeded.has(originOf(value.seed))) continue;
    revisions.revise(id, (url) => (url ? undefined : unlinkedRow(value)), { requeue: true });
  }
}

/** Marks each as removed or, if the crawl may have missed it, as one whose earlier copy is kept. */
export async function sweepUnreached(commit: Commit, job: ClosingJob): Promise<void> {
  const { context, revisions } = commit;
  const pages = await earlierPages(commit, job);
  const mayHaveMissed = await isCutShort(context);
  const range = { after: job.after, limit: ROWS_PER_JOB };
  const reached = new Map((await readUrls(context.table, context.crawl.id, range)).rows.map((row) => [row.sk, row]));
  for (const { sk: id, value } of pages) {
    const row = reached.get(id);
    if (row?.value.record) continue;
    const mark: Revision = (url = { ...unlinkedRow(value), triedRound: 0 }) => {
      const todo = mayHaveMissed || url.role !== 'unlinked' ? 'keep' : 'remove';
      const isDone = todo === 'keep' ? url.kept : url.change === 'removed';
      return url.record || isDone || url.todo === todo ? undefined : { ...url, todo };
    };
    revisions.revise(id, mark, { row, requeue: true });
  }
}

/** Whether a limit, or a new page that could not be read, may have hidden a way to a page. */
async function isCutShort({ table, crawl }: Context): Promise<boolean> {
  const tally = sumOfLanes((await readLanes(table, crawl)).map((lane) => lane.tally));
  const { leftOut, reasons, totals, states } = tally;
  const isFull = (states.fetched ?? 0) >= (crawl.settings.maxPages ?? Infinity);
  const signs = [pendingIn(tally), leftOut['too-deep'], leftOut['too-many-links'], reasons['host-limit']];
  return isFull || [...signs, totals.blind, totals.incomplete].some(Boolean);
}
