import { once } from 'node:events';
import net, { isIP, type LookupFunction, type Socket } from 'node:net';
import tls, { type ConnectionOptions, type SecureContext, type TLSSocket } from 'node:tls';
import { messageOf } from '../model/errors.js';
import { FetchError } from '../model/failure.js';
import type { Certificates } from './certificates.js';
import { codeOf, ShortageError, toFetchError } from './fetch-error.js';
import type { Guard } from './guard.js';
import { hostnameOf, portOf, tunnel } from './proxy.js';

/** How long each address but the last gets to connect. Node's 250 ms are too short for a distant site. */
const ADDRESS_MS = 2500;
const MISSING_ISSUER = ['UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY'];

/** How an origin is reached. */
export interface Routing {
  site: URL;
  /** It may have a non-public address. */
  isTrusted: boolean;
  proxy?: URL;
}

/** What all sockets of a crawl share. */
export interface Network {
  guard: Guard;
  certificates: Certificates;
  timeoutMs: number;
  /** Those that are open. */
  sockets: Set<Socket>;
}

/** Opens the sockets of one route: past the guard, through the proxy, and with TLS. */
export class Dialer {
  #context?: SecureContext;
  #tlsSession?: Buffer;

  constructor(
    private readonly route: Routing,
    private readonly network: Network,
  ) {}

  /** For an `http` site behind a proxy, this is a socket to the proxy. */
  async open(protocols: string[]): Promise<Socket> {
    if (this.route.site.protocol === 'http:') return this.#openPlain();
    const context = this.#context;
    try {
      return await this.#openSecure({ ALPNProtocols: protocols, session: this.#tlsSession });
    } catch (error) {
      if (context || !MISSING_ISSUER.includes(codeOf(error))) throw error;
      this.#context ??= await this.#fetchIssuers(error);
      return this.open(protocols);
    }
  }

  /** A browser downloads the certificates that a server leaves out, from where the last one that it sent says. */
  async #fetchIssuers(refusal: unknown): Promise<SecureContext> {
    // Nothing is sent over this socket. It serves only to read the certificates.
    const socket = await this.#openSecure({ rejectUnauthorized: false });
    const leaf = socket.getPeerX509Certificate();
    socket.destroy();
    const context = await this.network.certificates.complete(leaf).catch((error: unknown) => {
      if (error instanceof ShortageError) throw error;
      const message = `The server sends no intermediate certificate, and fetching it failed: ${messageOf(error)}`;
      throw new FetchError('tls', message, error instanceof FetchError && error.retry);
    });
    if (!context) throw refusal;
    return context;
  }

  async #openSecure(options: ConnectionOptions): Promise<TLSSocket> {
    const { site, proxy } = this.route;
    const plain = await this.#openPlain();
    if (proxy) await this.#inTime(plain, tunnel(plain, proxy, site));
    const socket = this.#secure(plain, site, { ...options, secureContext: this.#context });
    socket.on('session', (session) => {
      if (socket.authorized) this.#tlsSession = session;
    });
    return this.#inTime(socket, once(socket, 'secureConnect'));
  }

  async #openPlain(): Promise<Socket> {
    const { site, proxy, isTrusted } = this.route;
    const { guard } = this.network;
    if (!proxy) {
      const addresses = await guard.addressesOf(hostnameOf(site), isTrusted);
      return this.#connect(site, (_name, _options, callback) => setImmediate(callback, null, addresses));
    }
    if (!isTrusted) await guard.checkBeforeProxy(hostnameOf(site));
    try {
      const plain = await this.#connect(proxy);
      if (proxy.protocol === 'http:') return plain;
      const socket = this.#secure(plain, proxy, {});
      return await this.#inTime(socket, once(socket, 'secureConnect'));
    } catch (error) {
      const { reason, message, retry } = toFetchError(error);
      throw new FetchError(reason, `The proxy at ${proxy.host} cannot be reached: ${message}`, retry);
    }
  }

  #connect(url: URL, lookup?: LookupFunction): Promise<Socket> {
    const socket = net.connect({
      host: hostnameOf(url),
      port: portOf(url),
      lookup,
      noDelay: true,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_MS,
    });
    return this.#inTime(this.#track(socket), once(socket, 'connect'));
  }

  #secure(socket: Socket, url: URL, options: ConnectionOptions): TLSSocket {
    const host = hostnameOf(url);
    const secureContext = options.secureContext ?? this.network.certificates.context;
    const servername = isIP(host) ? undefined : host.replace(/\.$/, '');
    return this.#track(tls.connect({ ...options, socket, host, servername, secureContext }));
  }

  /** An error reaches whoever uses the socket at the time. While nobody does, it only closes the socket. */
  #track<S extends Socket>(socket: S): S {
    const { sockets } = this.network;
    sockets.add(socket);
    // Each request has a timer, which keeps the process alive.
    return socket
      .unref()
      .on('error', () => {})
      .once('close', () => sockets.delete(socket));
  }

  /** A socket can outlive the request that it was opened for, so each step has a time limit of its own. */
  async #inTime<S extends Socket>(socket: S, step: Promise<unknown>): Promise<S> {
    const { timeoutMs } = this.network;
    const giveUp = (): unknown =>
      socket.destroy(new FetchError('timeout', `No connection within ${timeoutMs} ms`, true));
    const timer = setTimeout(giveUp, timeoutMs).unref();
    await step.finally(() => clearTimeout(timer));
    return socket;
  }
}
