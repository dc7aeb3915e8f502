import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { InputError } from '../model/errors.js';
import { type Backend, logFault } from './backend.js';
import { CHECK_ROUTE } from './check-route.js';
import { CRAWL_ROUTES } from './crawl-routes.js';
import { EXPORT_ROUTES } from './export-routes.js';
import { INSPECT_ROUTE } from './inspect-route.js';
import { API_LIMITS } from './limits.js';
import { openApiOf } from './openapi.js';
import { PAGE_ROUTES } from './page-routes.js';
import { parseQuery } from './parameters.js';
import { httpStatusOf, problem } from './problem.js';
import { jsonReply } from './reply.js';
import type { Route } from './route.js';
import { SOURCE_ROUTES } from './source-routes.js';

const ROUTES: Route[] = [
  ...CRAWL_ROUTES,
  ...PAGE_ROUTES,
  CHECK_ROUTE,
  INSPECT_ROUTE,
  ...EXPORT_ROUTES,
  ...SOURCE_ROUTES,
  {
    name: 'getOpenApi',
    method: 'get',
    path: '/openapi.json',
    summary: 'Get this document',
    reply: z.looseObject({}),
    handle: async () => openApiOf(ROUTES),
  },
];

/** Replies hold text from sites. Whatever a browser makes of one, nothing in it runs, and nothing is kept. */
const INERT = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; sandbox",
  'x-content-type-options': 'nosniff',
};

const TOO_LARGE = `A body may have ${API_LIMITS.payloadBytes} bytes. Send more seeds in parts, to /seed-lists.`;

const patternOf = (path: string): string => path.replace('{id}', ':id');

/** An app with no routes yet, which limits bodies, and answers faults with problem documents. */
export function createApp(log: (message: string, error: unknown) => void = console.error): Hono {
  const app = new Hono({ strict: false });
  app.use(async (context, next) => {
    await next();
    const { headers } = context.res;
    for (const [name, value] of Object.entries(INERT)) if (!headers.has(name)) headers.set(name, value);
  });
  app.post(
    '*',
    bodyLimit({ maxSize: API_LIMITS.payloadBytes, onError: () => problem(413, TOO_LARGE, { connection: 'close' }) }),
  );
  app.notFound(() => problem(404, 'There is no such route. /openapi.json lists them.'));
  app.onError((error, { req }) => {
    if (error instanceof InputError) return problem(httpStatusOf(error), error.message);
    // The query stays out of the log, as a URL in it may hold credentials.
    log(`${req.method} ${JSON.stringify(req.path)} failed`, error);
    return problem(500, "The call failed. The cause is in the server's log.");
  });
  return app;
}

/** The HTTP API. It authenticates nobody: API Gateway does that on AWS, and `listen` on this machine. */
export function createApi(backend: Backend): Hono {
  const app = createApp((message, error) => logFault(backend, message, error));
  for (const route of ROUTES) app.on(route.method, patternOf(route.path), ({ req }) => answer(backend, route, req));
  for (const path of new Set(ROUTES.map((route) => route.path))) {
    const allow = ROUTES.flatMap((route) => (route.path === path ? route.method.toUpperCase() : [])).join(', ');
    app.all(patternOf(path), () => problem(405, `${path} takes ${allow}`, { allow }));
  }
  return app;
}

async function answer(backend: Backend, route: Route, request: Context['req']): Promise<Response> {
  const reply = await route.handle({ backend, request, query: parseQuery(request, route.query) });
  return reply instanceof Response ? reply : jsonReply(backend, reply, route.status, request.param('id'));
}
