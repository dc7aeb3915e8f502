import { type QueuedUrl, queuedUrlOf } from '../../model/queued-url.js';
import type { Seed, SeedOrigin } from '../../model/seeds.js';
import { originOf } from '../../model/url.js';
import { sitemapRootLead } from '../../policy/sitemaps.js';
import { seedKey, urlPartition } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { Job, UrlRow, Work } from '../../storage/rows.js';
import { readBlob } from '../../storage/segment.js';
import type { Context } from '../context.js';
import { jobRow } from '../frontier/work.js';
import type { Discovery } from './discover.js';
import { revise } from './revise.js';

const RESCAN_ROWS = 5000;

/** Adds a job's leads, and returns any other work that it queued. Running it twice changes nothing. */
export function runJob(context: Context, discovery: Discovery, job: Job): Promise<Row<Work>[]> {
  return job.kind === 'seeds' ? plantSeeds(context, discovery, job) : rescan(context, discovery, job);
}

async function plantSeeds(
  { blobs, table, crawl, rules }: Context,
  discovery: Discovery,
  job: Job & { kind: 'seeds' },
): Promise<Row<Work>[]> {
  const seeds: Seed[] = JSON.parse(String(await readBlob(blobs, job.blob)));
  const origins = new Map<string, SeedOrigin>();
  for (const { request, force, authorization } of seeds) {
    const origin = originOf(request.url);
    const lead: QueuedUrl = { ...request, depth: 0, seed: request.url, round: force ? job.round : undefined };
    if (authorization || !origins.has(origin)) origins.set(origin, { origin, authorization });
    discovery.add(lead);
    if (crawl.settings.sitemaps) discovery.add(sitemapRootLead(rules, lead));
  }
  const rows = [...origins.values()].map((value) => ({ ...seedKey(crawl.id, value.origin), value, version: 1 }));
  // A later seed without credentials does not take away an earlier one's.
  await table.swap(rows.filter(({ value }) => !value.authorization));
  await table.put(rows.filter(({ value }) => value.authorization));
  return [];
}

/** After a resume: finds the requests to force, and the pages whose links the wider limits may now let in. */
async function rescan(context: Context, discovery: Discovery, job: Job & { kind: 'rescan' }): Promise<Row<Work>[]> {
  const { table, crawl } = context;
  const pk = urlPartition(crawl.id, job.shard);
  const rows = await table.query<UrlRow>({ pk, after: job.after, limit: RESCAN_ROWS });
  for (const { value: url } of rows) {
    const isForced = job.force.includes(url.state) || (url.state === 'skipped' && job.force.includes(url.reason ?? ''));
    if (isForced) discovery.add({ ...queuedUrlOf(url), round: job.round });
  }
  const cut = job.rejudge ? rows.filter(({ value }) => value.leftOut?.['too-deep'] || value.leftOut?.excluded) : [];
  const change = (url: UrlRow | undefined): UrlRow | undefined =>
    url && !url.rejudge ? { ...url, rejudge: true } : undefined;
  const work = await revise(
    context,
    cut.map(({ sk }) => ({ id: sk, change })),
    cut,
  );
  if (rows.length < RESCAN_ROWS) return work;
  const rest = jobRow(crawl, { ...job, after: rows.at(-1)?.sk });
  await table.put([rest]);
  return [...work, rest];
}
