import type { TLSSocket } from 'node:tls';
import { Dialer, type Network, type Routing } from './dialer.js';
import { Http1 } from './http1.js';
import type { Http2 } from './http2.js';
import type { Transport } from './transport.js';

/** The way to one origin, in the version of HTTP that its server prefers. */
export class Connection {
  /** When a response last came. */
  usedAt?: number;
  readonly #dialer: Dialer;
  #http1?: Http1;
  #http2?: Http2;
  #mayUseHttp2: boolean;
  #negotiation?: Promise<Transport>;

  constructor(
    readonly route: Routing,
    network: Network,
  ) {
    this.#dialer = new Dialer(route, network);
    this.#mayUseHttp2 = route.site.protocol === 'https:';
  }

  async transport(): Promise<Transport> {
    if (!this.#mayUseHttp2 || this.#http2?.isDeclined) return this.#http1 ?? this.#startHttp1();
    if (this.#http2?.isOpen) return this.#http2;
    this.#negotiation ??= this.#negotiate().finally(() => {
      this.#negotiation = undefined;
    });
    return this.#negotiation;
  }

  /** Requests that are under way go on. Later ones get new sockets. */
  closeSockets(): void {
    this.#http1?.close();
    this.#http2?.close();
    this.#http1 = this.usedAt = undefined;
  }

  async #negotiate(): Promise<Transport> {
    const { Http2 } = await import('./http2.js');
    const socket = (await this.#dialer.open(['h2', 'http/1.1'])) as TLSSocket;
    this.#mayUseHttp2 = socket.alpnProtocol === 'h2';
    if (!this.#mayUseHttp2) return this.#startHttp1([socket]);
    this.#http2 = new Http2(this.route.site, socket);
    return this.#http2;
  }

  #startHttp1(opened: TLSSocket[] = []): Http1 {
    this.#http1 = new Http1(async () => opened.pop() ?? this.#dialer.open(['http/1.1']));
    return this.#http1;
  }
}
