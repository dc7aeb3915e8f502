import { once } from 'node:events';
import { request } from 'node:http';
import type { Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { InputError } from '../model/errors.js';
import { FetchError } from '../model/failure.js';
import { authorizationOf } from '../model/seeds.js';

/** As in a browser, these are never asked for through the system's proxy. */
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));

/** An IPv6 address loses its brackets. */
export const hostnameOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** The proxy that `HTTP_PROXY` or `HTTPS_PROXY` names for a site, unless `NO_PROXY` exempts the site. */
export function systemProxyFor(site: URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const read = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();
  const name = site.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = read(name);
  const exemptions =
    read('NO_PROXY')
      .toLowerCase()
      .match(/[^\s,;]+/g) ?? [];
  if (!given || [...LOOPBACK, ...exemptions].some((entry) => isExempt(site, entry))) return undefined;
  const proxy = given.includes('://') ? given : `http://${given}`;
  // The value may hold a password, so it is not repeated.
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy)) throw new InputError(`${name} must be an http or https URL`);
  return proxy;
}

/** An entry is `*`, a range of addresses, or an address or a domain with or without a port. */
function isExempt(site: URL, entry: string): boolean {
  const hostname = hostnameOf(site);
  if (entry === '*' || entry === hostname) return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(hostname) ? ipaddr.process(hostname) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, domain, port] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  return `.${site.hostname}`.endsWith(`.${domain}`) && (!port || Number(port) === portOf(site));
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const authorization = authorizationOf(proxy);
  return authorization ? { 'proxy-authorization': authorization } : {};
}

export const proxyRefusal = (status: number | undefined): FetchError =>
  new FetchError('connection', `The proxy answers HTTP ${status}`, true);

/** Turns a socket to a proxy into one to the site. */
export async function tunnel(socket: Socket, proxy: URL, site: URL): Promise<void> {
  const host = `${site.hostname}:${portOf(site)}`;
  const headers = { host, ...proxyHeaders(proxy) };
  const asked = request({ method: 'CONNECT', path: host, headers, createConnection: () => socket }).end();
  const [{ statusCode }] = await once(asked, 'connect');
  if (statusCode === 200) return;
  socket.destroy();
  throw proxyRefusal(statusCode);
}
