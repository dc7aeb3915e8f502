import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { InputError, messageOf } from '../model/errors.js';
import { isLoopbackHost, refusalOf } from './serve/admission.js';

export interface Listening {
  url: string;
  /** Lets the calls that are under way finish. */
  close(): Promise<void>;
}

export interface ListenOptions {
  /** @default '127.0.0.1' */
  host?: string;
  /** Callers have to send it as a bearer token. It is needed beyond loopback. */
  token?: string;
}

const LOOPBACK = '127.0.0.1';
const EVERY_ADDRESS = ['0.0.0.0', '::'];
/** Long enough that it cannot be guessed, and fit for a header. */
const TOKEN = /^[!-~]{16,}$/;
const MAKE_TOKEN = 'Set RIPPLECRAWL_TOKEN to a secret, such as the output of: openssl rand -hex 24';
const GRACE_MS = 3000;

const inUrl = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

export function checkListenOptions({ host = LOOPBACK, token }: ListenOptions): void {
  if (token === undefined && !isLoopbackHost(inUrl(host))) {
    throw new InputError(`Other machines can reach --host ${host}, so it needs a token. ${MAKE_TOKEN}`);
  }
  if (token !== undefined && !TOKEN.test(token)) {
    throw new InputError(`A token has at least 16 ASCII characters, and no spaces. ${MAKE_TOKEN}`);
  }
}

/** Port 0 is any that is free. */
export async function listen(app: Hono, port: number, options: ListenOptions = {}): Promise<Listening> {
  checkListenOptions(options);
  const { host = LOOPBACK, token } = options;
  const answer = (request: Request): Response | Promise<Response> => refusalOf(request, token) ?? app.fetch(request);
  // A crawler module runs in this process, and must find the usual Request and Response.
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false })).listen(port, host);
  await once(server, 'listening').catch((error: unknown) => {
    throw new InputError(`Cannot listen on port ${port} of ${host}. Choose another with --port. (${messageOf(error)})`);
  });
  return {
    url: `http://${EVERY_ADDRESS.includes(host) ? LOOPBACK : inUrl(host)}:${(server.address() as AddressInfo).port}`,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(timer);
    },
  };
}
