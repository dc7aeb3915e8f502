import type { Counts } from '../../model/counts.js';
import { count } from '../../model/counts.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { Seed, SeedOrigin } from '../../model/seeds.js';
import { hostOf, originOf } from '../../model/url.js';
import { sitemapRoot } from '../../policy/sitemaps.js';
import { seedKey } from '../../storage/keys.js';
import type { Job } from '../../storage/rows.js';
import { readBlob } from '../../storage/segment.js';
import type { Commit } from '../commit/follow.js';
import type { Context } from '../context.js';
import { levelQueue, PAGES } from '../frontier/queues.js';

/** With this many seeds of one host in a list, they are spread over its lanes. */
const SEEDS_TO_SPREAD = 100;

/**
 * Registers a list's origins, which must come before any request, and plants its URLs. Of a long run of lists only the
 * first is planted at once. The others wait in the frontier, at the seeds' depth, until they are needed.
 */
export async function plantSeeds(commit: Commit, job: Job & { kind: 'seeds' }): Promise<void> {
  const { context, discovery, revisions } = commit;
  const { blobs, crawl, rules } = context;
  const seeds: Seed[] = JSON.parse(String(await readBlob(blobs, job.blob)));
  if (job.step !== 'plant') await registerOrigins(context, seeds);
  if (job.step === 'register') return revisions.addJob(levelQueue(PAGES, context.lane, 0), { ...job, step: 'plant' });

  const perHost: Counts = {};
  for (const { request, force } of seeds) {
    const seed: QueuedUrl = { ...request, depth: 0, seed: request.url, round: force ? job.round : undefined };
    const host = hostOf(request.url);
    count(perHost, host);
    discovery.add(seed, 'seed', (perHost[host] ?? 0) > SEEDS_TO_SPREAD);
    if (crawl.settings.sitemaps) discovery.add(sitemapRoot(rules, seed), 'sitemap');
  }
}

async function registerOrigins({ table, crawl, earlier }: Context, seeds: Seed[]): Promise<void> {
  const origins = new Map<string, SeedOrigin>();
  for (const { request, authorization } of seeds) {
    const origin = originOf(request.url);
    if (authorization || !origins.has(origin)) origins.set(origin, { origin, authorization });
  }
  if (earlier && crawl.since?.inheritsHeaders) {
    const homes = await earlier.originsWithHeaders([...origins.keys()]);
    for (const seed of origins.values()) if (!homes.has(seed.origin)) seed.withoutHeaders = true;
  }
  const rows = [...origins.values()].map((value) => ({ ...seedKey(crawl.id, value.origin), value, version: 1 }));
  // A later seed without credentials does not take away an earlier one's.
  await table.swap(rows.filter(({ value }) => !value.authorization));
  await table.put(rows.filter(({ value }) => value.authorization));
}
