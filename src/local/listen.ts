import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { problem } from '../api/problem.js';
import { InputError, messageOf } from '../model/errors.js';

export interface Listening {
  url: string;
  /** Lets the calls that are under way finish. */
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';
/** Any port, so that a tunnel may lead here. */
const OWN_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;
const GRACE_MS = 3000;

/**
 * Any web page can make its visitor's browser call a port on loopback. The browser then says where the call comes
 * from, unless the page has pointed its own name at loopback, which shows in `Host`.
 */
function refusalOf({ headers }: Request): Response | undefined {
  if (!OWN_HOST.test(headers.get('host') ?? '')) return problem(403, `Call this server as ${LOOPBACK} or localhost`);
  const isFromPage = headers.has('origin') || (headers.get('sec-fetch-site') ?? 'none') !== 'none';
  return isFromPage ? problem(403, 'This server takes no calls from web pages') : undefined;
}

/** Serves the API to the programs of this machine. Port 0 is any that is free. */
export async function listen(api: Hono, port: number): Promise<Listening> {
  const answer = (request: Request): Response | Promise<Response> => refusalOf(request) ?? api.fetch(request);
  // A crawler module runs in this process, and must find the usual Request and Response.
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false })).listen(port, LOOPBACK);
  await once(server, 'listening').catch((error: unknown) => {
    throw new InputError(`Cannot listen on port ${port}. Choose another with --port. (${messageOf(error)})`);
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(timer);
    },
  };
}
