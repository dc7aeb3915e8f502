import { statusOf } from '../engine/loop/status.js';
import { type Counts, sum } from '../model/counts.js';
import type { CrawlStatus } from '../model/status.js';
import { readLanes } from '../storage/crawls.js';
import type { Ports } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';

/** US dollars for one of each unit in a crawl's `usage`: list prices of us-east-1, on demand, for arm64. */
export const PRICES = {
  lambdaGbSeconds: 0.0000133334,
  /** A fetcher that renders runs on x86. */
  lambdaX86GbSeconds: 0.0000166667,
  lambdaCalls: 0.2e-6,
  writeUnits: 0.625e-6,
  readUnits: 0.125e-6,
  s3Puts: 5e-6,
  s3Gets: 0.4e-6,
  sqsRequests: 0.4e-6,
  transitions: 25e-6,
} as const;

export type Unit = keyof typeof PRICES;

/** What the crawling cost, in US dollars, without storage, logs or data transfer. A local crawl has no estimate. */
export function estimateCost(usage: Counts): number | undefined {
  if (Object.keys(usage).length === 0) return undefined;
  return Number(sum(Object.entries(PRICES).map(([unit, price]) => (usage[unit] ?? 0) * price)).toFixed(6));
}

/** The status as the API and the event give it. */
export async function pricedStatus(
  { table, clock }: Pick<Ports, 'table' | 'clock'>,
  crawl: CrawlRow,
): Promise<CrawlStatus> {
  const status = statusOf(crawl, await readLanes(table, crawl), clock.now());
  return { ...status, estimatedCostUsd: estimateCost(status.usage) };
}
