import { isIP } from 'node:net';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { FetchError } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
import type { Settings } from '../model/options.js';
import type { Guard } from './guard.js';

/** Idle sockets to keep at most. With those in flight, this stays within a Lambda's 1,024 file descriptors. */
const IDLE_SOCKETS = 400;

export interface Route {
  origin: string;
  /** It may have a non-public address. */
  isTrusted: boolean;
  proxy?: string;
}

export interface Connection {
  dispatcher: Dispatcher;
  usedAt?: number;
}

/** Keep-alive pools for the origins that were asked last. */
export class Connections {
  readonly #pools: LRUCache<string, Connection>;
  readonly #closing = new Set<Dispatcher>();
  readonly #secureContext?: SecureContext;

  constructor(
    private readonly settings: Pick<Settings, 'hostConcurrency' | 'concurrency' | 'timeoutMs' | 'ca'>,
    private readonly guard: Guard,
  ) {
    const { ca, hostConcurrency, concurrency } = settings;
    if (ca) this.#secureContext = createSecureContext({ ca: [...rootCertificates, ca] });
    this.#pools = new LRUCache({
      max: Math.max(8, Math.floor(IDLE_SOCKETS / Math.min(hostConcurrency, concurrency))),
      dispose: ({ dispatcher }) => {
        this.#closing.add(dispatcher);
        dispatcher.close(() => this.#closing.delete(dispatcher));
      },
    });
  }

  to(route: Route): Connection {
    const name = `${route.origin} ${route.isTrusted} ${route.proxy}`;
    let connection = this.#pools.get(name);
    if (!connection) {
      connection = { dispatcher: this.#open(route) };
      this.#pools.set(name, connection);
    }
    return connection;
  }

  /** A proxy resolves names itself, and may know some that we cannot. Those that we can resolve are judged here. */
  async checkBeforeProxy({ origin, isTrusted }: Route): Promise<void> {
    if (isTrusted) return;
    await this.guard.addressesOf(new URL(origin).hostname, false).catch((error: unknown) => {
      if (error instanceof FetchError) throw error;
    });
  }

  async close(): Promise<void> {
    this.#pools.clear();
    await Promise.all([...this.#closing].map((dispatcher) => dispatcher.destroy()));
  }

  #open({ origin, isTrusted, proxy }: Route): Dispatcher {
    // A request has one deadline for all its steps, so undici's own are off.
    const http = { maxHeaderSize: LIMITS.headerBytes, headersTimeout: 0, bodyTimeout: 0, allowH2: true };
    const tls = { secureContext: this.#secureContext, timeout: this.settings.timeoutMs, allowH2: true };
    if (proxy)
      return new ProxyAgent({
        ...http,
        uri: proxy,
        proxyTunnel: false,
        requestTls: tls,
        proxyTls: { ...tls, allowH2: false },
      });
    const connect = buildConnector({ ...tls, lookup: this.guard.lookup(isTrusted) });
    return new Pool(origin, {
      ...http,
      connect: (target, callback) => {
        if (!isIP(target.hostname)) return connect(target, callback);
        this.guard.addressesOf(target.hostname, isTrusted).then(
          () => connect(target, callback),
          (error) => callback(error, null),
        );
      },
    });
  }
}
