import { addCounts } from '../../model/counts.js';
import type { Settings } from '../../model/options.js';
import type { CrawlStatus } from '../../model/status.js';
import { readCrawl, readLanes } from '../../storage/crawls.js';
import type { Table } from '../../storage/ports.js';
import type { CrawlRow, LaneRow } from '../../storage/rows.js';
import { pendingIn, sumOfLanes } from '../../storage/tally.js';
import { waitsOf } from './ending.js';

const HIDDEN = '(hidden)';

export async function readStatus(table: Table, id: string, now: number = Date.now()): Promise<CrawlStatus> {
  const crawl = (await readCrawl(table, id)).value;
  return statusOf(crawl, await readLanes(table, crawl), now);
}

export function statusOf(crawl: CrawlRow, lanes: LaneRow[], now: number): CrawlStatus {
  const { id, ended, seeds, seedCount, settings } = crawl;
  const tally = sumOfLanes(lanes.map((lane) => lane.tally));
  const { fetched = 0, redirected = 0, failed = 0, skipped = 0 } = tally.states;
  const { items = 0, shells = 0, incomplete = 0, unreached = 0 } = tally.totals;
  const pending = pendingIn(tally) + unreached;
  const durationMs = (ended?.at ?? now) - crawl.runStartedAt;
  const levels = Object.entries(tally.levels).map(([depth, { pages, from = 0, to = from }]) => ({
    depth: Number(depth),
    pages,
    durationMs: to - from,
  }));
  return {
    id,
    state: ended?.state ?? 'running',
    reason: ended?.reason,
    message: ended?.message,
    stopping: crawl.wanted && true,
    depth:
      ended?.reason === 'complete' ? (levels.findLast(({ pages }) => pages > 0)?.depth ?? 0) : Math.max(0, crawl.depth),
    seeds,
    seedCount,
    labels: settings.labels ?? {},
    createdAt: new Date(crawl.createdAt).toISOString(),
    endedAt: ended && new Date(ended.at).toISOString(),
    durationMs,
    counts: { fetched, redirected, failed, skipped, pending },
    totalDurationMs: durationMs + (crawl.msBeforeRun ?? 0),
    since: crawl.since && (crawl.since.folder ?? crawl.since.id),
    changes: crawl.since && { added: 0, changed: 0, unchanged: 0, removed: 0, unknown: 0, ...tally.changes },
    items,
    shells,
    incomplete,
    errors: Object.values(tally.errors),
    moduleChanged: crawl.moduleChanged,
    waits: waitsOf(crawl, lanes).filter(({ givenUp }) => givenUp || ended?.state !== 'finished'),
    requests: tally.requests,
    bytes: tally.bytes,
    reasons: tally.reasons,
    leftOut: tally.leftOut,
    levels,
    hostCount: tally.hostCount,
    hosts: Object.entries(tally.hosts).map(([host, counts]) => ({ host, ...counts })),
    barrenSeeds: Object.entries(tally.barrenSeeds).map(([seed, why]) => ({ seed, why })),
    usage: addCounts(tally.usage, crawl.usage),
    options: withoutSecrets(settings),
  };
}

function withoutSecrets({ headers, proxy, ca, webhook, ...settings }: Settings): Settings {
  return {
    ...settings,
    headers: headers && Object.fromEntries(Object.keys(headers).map((name) => [name, HIDDEN])),
    proxy: proxy && (URL.parse(proxy)?.origin ?? HIDDEN),
    ca: ca && HIDDEN,
    webhook: webhook && HIDDEN,
  };
}
