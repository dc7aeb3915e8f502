import * as z from 'zod';
import { parseFields, readBody, sourceOf } from './call.js';
import { neededParameter } from './parameters.js';
import { withoutCredentials } from './reply.js';
import { type Route, route } from './route.js';
import { inspectionSchema } from './schemas.js';

const text = z.string({ error: 'must be text' });

const inspectSchema = z.strictObject({
  url: neededParameter,
  type: text.describe("Picks the handler. The default is the stored request's type.").optional(),
  select: text.describe('A CSS selector to try').optional(),
});

/** It is a POST because it runs the owner's code, which a caller who may only read must not set off. */
export const INSPECT_ROUTE: Route = route({
  name: 'inspectPage',
  method: 'post',
  path: '/crawls/{id}/inspect',
  summary: "Try the owner's crawler module and a selector on a stored page, and store nothing",
  body: inspectSchema,
  reply: inspectionSchema,
  async handle(call) {
    const source = await sourceOf(call);
    const { url, ...options } = parseFields(inspectSchema, await readBody(call.request));
    const { inspectionOf, pageBehind } = await import('../results/inspection.js');
    const { StoredCrawl } = await import('../results/stored-crawl.js');
    const program = call.backend.program?.() ?? { options: {}, hooks: {} };
    const seen = await inspectionOf(() => pageBehind(new StoredCrawl(source), url), program, options);
    return { ...seen, enqueued: seen.enqueued.map(withoutCredentials) };
  },
});
