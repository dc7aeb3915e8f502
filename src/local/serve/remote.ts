import type { HonoRequest } from 'hono';
import { createApp } from '../../api/app.js';
import { readBody } from '../../api/call.js';
import { downloadOf, EXPORT_QUERY } from '../../api/export-routes.js';
import { parseQuery } from '../../api/parameters.js';
import { Refusal } from '../../api/problem.js';
import { ApiClient } from '../../client/client.js';
import { RemoteSource } from '../../client/remote-source.js';
import { InputError, messageOf } from '../../model/errors.js';
import { DEFAULTS } from '../../model/options.js';
import type { Served } from './app.js';

/** No other path is signed, so no call can lead out of the API. */
const API_PATH = /^\/(?:openapi\.json|crawls(?:\/[\w-]+)*)$/;

/** The crawls of a stack, or of `serve` elsewhere. Calls are signed here, so the browser never holds a credential. */
export async function servedFromApi(url: string): Promise<Served> {
  const client = new ApiClient(url);
  // A wrong URL or a missing login is best told in the terminal.
  await client.json('GET', 'crawls', { query: { limit: '1' } });

  const sourceOf = async (request: HonoRequest): Promise<RemoteSource> =>
    new RemoteSource(client, request.param('id') ?? '');
  async function forward(request: HonoRequest): Promise<Response> {
    const { method, path } = request;
    const body = method === 'POST' ? await readBody(request) : undefined;
    const sending = { query: request.queries(), body, once: method === 'POST' };
    const answer = await client.send(method, path.slice(1), sending).catch((error: unknown) => {
      throw error instanceof InputError ? error : new Refusal(502, messageOf(error));
    });
    return new Response(answer.body, { status: answer.status, headers: { 'content-type': 'application/json' } });
  }

  const api = createApp();
  // A stack's API has neither the time nor the room for a large export.
  api.get('/crawls/:id/export', async ({ req }) =>
    downloadOf(await sourceOf(req), req.param('id'), parseQuery(req, EXPORT_QUERY)),
  );
  api.all('*', ({ req }, next) => (API_PATH.test(req.path) ? forward(req) : next()));
  return { host: { name: client.url.host, api: client.url.href, defaults: DEFAULTS }, api, sourceOf };
}
