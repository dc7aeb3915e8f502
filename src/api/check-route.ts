import * as z from 'zod';
import { atApi } from '../results/whereabouts.js';
import { sourceOf, withinCall } from './call.js';
import { limitParameter, switchParameter } from './parameters.js';
import { type Route, route } from './route.js';
import { checkSchema } from './schemas.js';

export const CHECK_ROUTE: Route = route({
  name: 'checkCrawl',
  method: 'get',
  path: '/crawls/{id}/check',
  summary: "List a crawl's broken pages, assets and anchors, with the links to mend",
  query: z.object({
    anchors: switchParameter.describe('false does not look for missing anchors, and is quicker'),
    maxFaults: limitParameter(10_000, 1000),
    maxReferrers: limitParameter(10_000, 100),
  }),
  reply: checkSchema,
  async handle(call) {
    const source = await sourceOf(call);
    const { checkCrawl } = await import('../results/check/check.js');
    const whereabouts = atApi('URL', source.id);
    return withinCall(call, `Run: ripplecrawl check ${whereabouts.target}`, (signal) =>
      checkCrawl(source, { ...call.query, whereabouts, signal }),
    );
  },
});
