import { LRUCache } from 'lru-cache';
import type { Settings } from '../model/options.js';
import { Connection } from './connection.js';
import type { Network } from './dialer.js';
import { systemProxyFor } from './proxy.js';

/** Idle sockets to keep at most. With those in flight, this stays within a Lambda's 1,024 file descriptors. */
const IDLE_SOCKETS = 400;

/** The connections to the origins that were asked last. */
export class Connections {
  readonly #recent: LRUCache<string, Connection>;

  constructor(
    { hostConcurrency, concurrency }: Pick<Settings, 'hostConcurrency' | 'concurrency'>,
    private readonly network: Network,
  ) {
    this.#recent = new LRUCache({
      max: Math.max(8, Math.floor(IDLE_SOCKETS / Math.min(hostConcurrency, concurrency))),
      dispose: (connection) => connection.closeSockets(),
    });
  }

  to(origin: string, isTrusted: boolean, givenProxy: string | undefined): Connection {
    const name = `${origin} ${isTrusted} ${givenProxy}`;
    let connection = this.#recent.get(name);
    if (!connection) {
      const site = new URL(origin);
      const proxy = givenProxy ?? systemProxyFor(site);
      connection = new Connection({ site, isTrusted, proxy: proxy ? new URL(proxy) : undefined }, this.network);
      this.#recent.set(name, connection);
    }
    return connection;
  }

  closeIdle(): void {
    this.#recent.clear();
  }

  close(): void {
    this.closeIdle();
    for (const socket of this.network.sockets) socket.destroy();
  }
}
