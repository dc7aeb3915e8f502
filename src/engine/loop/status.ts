import { addCounts, sum } from '../../model/counts.js';
import type { Settings } from '../../model/options.js';
import type { CrawlStatus } from '../../model/status.js';
import { readCrawl, readLanes } from '../../storage/crawls.js';
import type { Table } from '../../storage/ports.js';
import type { CrawlRow, LaneRow } from '../../storage/rows.js';
import { mergeTallies } from '../../storage/tally.js';
import { NAMED } from '../worker/lease.js';

const HIDDEN = '(hidden)';

export async function readStatus(table: Table, id: string, now: number = Date.now()): Promise<CrawlStatus> {
  const crawl = (await readCrawl(table, id)).value;
  return statusOf(crawl, await readLanes(table, crawl), now);
}

export function statusOf(crawl: CrawlRow, lanes: LaneRow[], now: number): CrawlStatus {
  const { id, ended, seeds, seedCount, settings } = crawl;
  const tallies = lanes.map((lane) => lane.tally);
  const tally = mergeTallies(tallies, NAMED);
  const { fetched = 0, redirected = 0, failed = 0, skipped = 0 } = tally.states;
  const pending = Math.max(0, tally.found - sum(Object.values(tally.states)));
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
    durationMs: (ended?.at ?? now) - crawl.runStartedAt,
    counts: { fetched, redirected, failed, skipped, pending },
    totalDurationMs: (ended?.at ?? now) - crawl.runStartedAt,
    items: 0,
    shells: 0,
    errors: [],
    waits: [],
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
