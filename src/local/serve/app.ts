import { Readable } from 'node:stream';
import type { Hono, HonoRequest } from 'hono';
import { CONSOLE_HTML, CONSOLE_POLICY, reportHtml } from '#console/html.js';
import { createApi, createApp } from '../../api/app.js';
import type { Backend } from '../../api/backend.js';
import { readBody, sourceOf } from '../../api/call.js';
import { InputError } from '../../model/errors.js';
import { reportOf } from '../../results/report/report.js';
import type { CrawlSource } from '../../results/source.js';
import { FindingsCache } from './findings-cache.js';
import { type ConsoleHost, whereaboutsAt } from './host.js';
import { Tickets } from './tickets.js';

/** The crawls that `serve` or `ui` shows. */
export interface Served {
  host: ConsoleHost;
  /** The HTTP API. */
  api: Hono;
  /** Of the crawl that the request's `id` names. */
  sourceOf(request: HonoRequest): Promise<CrawlSource>;
  close?(): Promise<void>;
}

export interface ConsoleApp {
  app: Hono;
  tickets: Tickets;
  close(): Promise<void>;
}

export function servedFrom(backend: Backend, host: ConsoleHost): Served {
  return { host, api: createApi(backend), sourceOf: (request) => sourceOf({ backend, request, query: {} }) };
}

/** The API, and around it the console's page and the routes that take longer than a stack's API may. */
export function createConsoleApp({ host, api, sourceOf }: Served): ConsoleApp {
  const app = createApp();
  const tickets = new Tickets();
  const findings = new FindingsCache();

  app.get('/', ({ html }) => html(CONSOLE_HTML, 200, { 'content-security-policy': CONSOLE_POLICY }));
  app.get('/healthz', ({ json }) => json({ status: 'ok' }));
  app.get('/console/host', ({ json }) => json(host));

  for (const part of ['links', 'audit'] as const) {
    app.get(`/console/crawls/:id/${part}`, async ({ req }) =>
      Response.json(await findings.get(part, `${req.param('id')} ${req.query('version')}`, await sourceOf(req))),
    );
  }
  app.get('/console/crawls/:id/report', async ({ req }) => {
    const whereabouts = whereaboutsAt(host, req.param('id'), new URL(req.url).origin);
    const report = await reportOf(await sourceOf(req), { whereabouts, signal: req.raw.signal });
    const text = Readable.from(reportHtml(report), { objectMode: false });
    const headers = { 'content-type': 'text/html', 'content-disposition': 'attachment; filename="report.html"' };
    return new Response(Readable.toWeb(text) as ReadableStream<Uint8Array>, { headers });
  });

  // The download begins here, so that the console hears of a refusal, and can show it.
  app.post('/console/tickets', async ({ req }) => {
    const { path } = await readBody(req);
    if (typeof path !== 'string') throw new InputError('Name the path to download');
    const response = await app.request(`${new URL(req.url).origin}/${path}`, { signal: req.raw.signal });
    return response.ok ? Response.json({ href: tickets.issue(response) }) : response;
  });
  app.get('/console/tickets/:ticket', ({ req }) => tickets.redeem(req.param('ticket')));

  app.all('*', ({ req }) => api.fetch(req.raw));
  return { app, tickets, close: () => findings.close() };
}
