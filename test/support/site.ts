import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

export interface Hit {
  path: string;
  method: string;
  headers: http.IncomingHttpHeaders;
  body: string;
  at: number;
  /** 1 for the first request of this path. */
  nth: number;
}

export interface Answer {
  status?: number;
  headers?: http.OutgoingHttpHeaders;
  body?: string | Buffer;
  delayMs?: number;
}

/** HTML, an answer, or a function that returns one. A function that returns nothing answers by itself. */
export type Route =
  string | Answer | ((hit: Hit, response: http.ServerResponse) => Route | undefined | Promise<Route | undefined>);

/** By path with query. `*` serves every other path but robots.txt. */
export type Routes = Record<string, Route>;

export const linksTo = (...hrefs: string[]) =>
  `<!doctype html><title>Page</title>${hrefs.map((href) => `<a href="${href}">a</a>`).join('')}`;
export const redirectTo = (location: string, status = 302, headers = {}): Answer => ({
  status,
  headers: { location, ...headers },
});
export const plainText = (body: string): Answer => ({ headers: { 'content-type': 'text/plain' }, body });
export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** A request listener for the routes, for a test that brings its own kind of server. */
export function siteListener(routes: Routes) {
  const hits: Hit[] = [];
  /** Pages that were asked for again only to see whether the site is well. They are not among the hits. */
  const controls: Hit[] = [];
  const counts = new Map<string, number>();
  const load = { now: 0, peak: 0 };
  async function listener(request: http.IncomingMessage, response: http.ServerResponse) {
    const path = request.url ?? '';
    const isControl = counts.has(path) && request.headers['cache-control'] === 'no-cache';
    const nth = (counts.get(path) ?? 0) + (isControl ? 0 : 1);
    const hit = { path, method: request.method ?? '', headers: request.headers, body: '', at: performance.now(), nth };
    counts.set(path, nth);
    (isControl ? controls : hits).push(hit);
    load.peak = Math.max(load.peak, ++load.now);
    response.once('close', () => load.now--);
    hit.body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    let route: Route | undefined = routes[path] ??
      (path === '/robots.txt' ? undefined : routes['*']) ?? { status: 404 };
    while (typeof route === 'function') route = await route(hit, response);
    if (route === undefined) return;
    const { status = 200, headers, body, delayMs }: Answer = typeof route === 'string' ? { body: route } : route;
    if (delayMs) await new Promise((resolve) => setTimeout(resolve, delayMs).unref());
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  }
  return {
    listener,
    routes,
    hits,
    controls,
    load,
    count: (path: string) => counts.get(path) ?? 0,
    pageHits: () => hits.filter((hit) => hit.path !== '/robots.txt'),
  };
}

/** A site on loopback. Close it yourself. */
export async function startSite(routes: Routes, host = '127.0.0.1') {
  const site = siteListener(routes);
  const server = http.createServer({ maxHeaderSize: 1 << 20 }, site.listener).listen(0, host);
  await once(server, 'listening');
  const origin = `http://${host}:${(server.address() as AddressInfo).port}`;
  function close() {
    server.close();
    server.closeAllConnections();
  }
  return { ...site, server, origin, url: `${origin}/`, close };
}

/** A site on loopback, for the length of the test. */
export async function serve(routes: Routes, host?: string) {
  const site = await startSite(routes, host);
  onTestFinished(site.close);
  return site;
}
