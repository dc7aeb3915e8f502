import pMap from 'p-map';
import * as z from 'zod';
import { stopCrawl } from '../engine/loop/lifecycle.js';
import type { CrawlStatus } from '../model/status.js';
import { pricedStatus } from '../results/cost.js';
import { readCrawl } from '../storage/crawls.js';
import { CRAWLS } from '../storage/keys.js';
import type { CrawlRow } from '../storage/rows.js';
import { scan } from '../storage/table.js';
import type { Backend } from './backend.js';
import { crawlOf, readBody } from './call.js';
import { claimId, isCrawlId } from './ids.js';
import { API_LIMITS } from './limits.js';
import { limitParameter } from './parameters.js';
import { remove } from './removal.js';
import { type Route, route } from './route.js';
import { parseRunRequest, parseSeeds, resumeSchema, seedListSchema, startSchema } from './run-request.js';
import { launchIfOverdue, resume, start } from './runs.js';
import { briefSchema, CRAWL_STATES, nextSchema, statusSchema } from './schemas.js';
import { storeSeedList } from './seed-lists.js';

async function statusFor(backend: Backend, stored: CrawlRow): Promise<CrawlStatus> {
  return pricedStatus(backend, await launchIfOverdue(backend, stored));
}

async function freshStatus(backend: Backend, id: string): Promise<CrawlStatus> {
  return statusFor(backend, (await readCrawl(backend.table, id)).value);
}

const listQuery = z.object({
  state: z.enum(CRAWL_STATES, { error: `must be one of ${CRAWL_STATES.join(', ')}` }).optional(),
  label: z
    .array(z.string().includes('=', { error: 'takes the form KEY=VALUE' }))
    .describe('KEY=VALUE. Repeatable: a crawl must have them all.')
    .optional(),
  limit: limitParameter(100, 20),
  cursor: z.string().refine(isCrawlId, { error: 'is not one that this list gave out' }).optional(),
});

async function search(
  { table, clock }: Backend,
  { state, label = [], limit, cursor }: z.output<typeof listQuery>,
): Promise<{ found: CrawlRow[]; next?: string }> {
  function matches({ ended, settings }: CrawlRow): boolean {
    const labels = Object.entries(settings.labels ?? {}).map((pair) => pair.join('='));
    return (!state || state === (ended?.state ?? 'running')) && label.every((wanted) => labels.includes(wanted));
  }
  const until = clock.now() + API_LIMITS.searchMs;
  const found: CrawlRow[] = [];
  for await (const rows of scan<CrawlRow>(table, { pk: CRAWLS, after: cursor, limit: limit + 1 })) {
    found.push(...rows.map((row) => row.value).filter(matches));
    if (found.length > limit) return { found: found.slice(0, limit), next: found[limit - 1]?.id };
    if (clock.now() > until) return { found, next: rows.at(-1)?.sk };
  }
  return { found };
}

const briefOf = (status: CrawlStatus): object =>
  Object.fromEntries(briefSchema.keyof().options.map((field) => [field, status[field as keyof CrawlStatus]]));

export const CRAWL_ROUTES: Route[] = [
  route({
    name: 'startCrawl',
    method: 'post',
    path: '/crawls',
    summary: 'Start a crawl',
    headers: { 'Idempotency-Key': 'Calls with the same key and body make one crawl. Another body is refused.' },
    body: startSchema,
    status: 202,
    reply: statusSchema,
    async handle({ backend, request }) {
      const run = parseRunRequest(await readBody(request), 'start');
      const id = await claimId(backend, request.header('idempotency-key'), run);
      await start(backend, id, run);
      // Relative, since a stack's URL has its stage in the path.
      return Response.json(await freshStatus(backend, id), { status: 202, headers: { location: `crawls/${id}` } });
    },
  }),
  route({
    name: 'listCrawls',
    method: 'get',
    path: '/crawls',
    summary: 'List crawls, newest first',
    query: listQuery,
    reply: z.object({ crawls: z.array(briefSchema), next: nextSchema.optional() }),
    async handle({ backend, query }) {
      const { found, next } = await search(backend, query);
      const statuses = await pMap(found, (crawl) => statusFor(backend, crawl), { concurrency: 8 });
      return { crawls: statuses.map(briefOf), next };
    },
  }),
  route({
    name: 'getCrawl',
    method: 'get',
    path: '/crawls/{id}',
    summary: "Get a crawl's status",
    reply: statusSchema,
    handle: async (call) => statusFor(call.backend, await crawlOf(call)),
  }),
  route({
    name: 'stopCrawl',
    method: 'post',
    path: '/crawls/{id}/stop',
    summary: 'Have a crawl commit what it has fetched, and stop',
    status: 202,
    reply: statusSchema,
    async handle(call) {
      const { id } = await crawlOf(call);
      await stopCrawl(call.backend, id);
      await call.backend.wake?.(id);
      return freshStatus(call.backend, id);
    },
  }),
  route({
    name: 'resumeCrawl',
    method: 'post',
    path: '/crawls/{id}/resume',
    summary: 'Go on with an ended crawl, perhaps with more seeds and new limits',
    body: resumeSchema,
    status: 202,
    reply: statusSchema,
    async handle(call) {
      const crawl = await crawlOf(call);
      await resume(call.backend, crawl, parseRunRequest(await readBody(call.request), 'resume'));
      return freshStatus(call.backend, crawl.id);
    },
  }),
  route({
    name: 'deleteCrawl',
    method: 'delete',
    path: '/crawls/{id}',
    summary: 'Delete an ended crawl, with all that it stored',
    status: 202,
    reply: z.object({ id: z.string() }),
    async handle(call) {
      const { id } = await crawlOf(call);
      await remove(call.backend, id);
      return { id };
    },
  }),
  route({
    name: 'addSeedList',
    method: 'post',
    path: '/seed-lists',
    summary: 'Send a part of more seeds than one start or resume can carry',
    body: seedListSchema,
    status: 201,
    reply: z.object({ id: z.uuid(), count: z.int() }),
    async handle({ backend, request }) {
      const seeds = parseSeeds(await readBody(request));
      return { id: await storeSeedList(backend.blobs, seeds), count: seeds.length };
    },
  }),
];
