import * as z from 'zod';
import { FAULT_KINDS } from '../results/check/faults.js';
import { atApi } from '../results/whereabouts.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';
import { choiceParameter, limitParameter, type Route, route } from './route.js';
import { sourceOf } from './source-routes.js';

const hopsSchema = z.array(z.object({ url: z.string(), status: z.int().optional() }));

const faultSchema = z.object({
  url: z.string(),
  kind: z.enum(FAULT_KINDS),
  status: z.int().optional(),
  reason: z.string(),
  message: z.string(),
  pageCount: z.int(),
  from: z.array(
    z.object({
      page: z.string(),
      href: z.string(),
      text: z.string(),
      written: z.string().optional(),
      via: hopsSchema.optional(),
    }),
  ),
});

const noticesSchema = z.array(
  z.object({
    cause: z.string(),
    text: z.string(),
    details: z.array(z.string()).optional(),
    command: z.string().optional(),
  }),
);

export const CHECK_ROUTES: Route[] = [
  route({
    name: 'checkCrawl',
    method: 'get',
    path: '/crawls/{id}/check',
    summary: "List a crawl's broken pages, assets and anchors, with the links to mend",
    query: z.object({
      anchors: choiceParameter(['true', 'false']).describe('false does not look for missing anchors, and is quicker'),
      maxFaults: limitParameter(10_000, 1000),
      maxReferrers: limitParameter(10_000, 100),
    }),
    reply: z.object({
      faults: z.array(faultSchema),
      faultCount: z.int(),
      redirects: z.array(z.object({ hops: hopsSchema, end: z.enum(['ok', 'broken', 'loop', 'unseen']) })),
      checked: z.record(z.enum(FAULT_KINDS), z.int()),
      gaps: noticesSchema,
      notes: noticesSchema,
    }),
    async handle(call) {
      const source = await sourceOf(call);
      const { checkCrawl } = await import('../results/check/check.js');
      const whereabouts = atApi('URL', call.request.param('id') ?? '');
      const signal = AbortSignal.timeout(API_LIMITS.checkMs);
      try {
        return await checkCrawl(source, {
          ...call.query,
          anchors: call.query.anchors !== 'false',
          whereabouts,
          signal,
        });
      } catch (error) {
        if (error !== signal.reason) throw error;
        throw new Refusal(
          422,
          `The crawl is too large to check in one request. Run: ripplecrawl check ${whereabouts.target}`,
        );
      }
    },
  }),
];
