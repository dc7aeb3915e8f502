import http, { Agent, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { LIMITS } from '../model/limits.js';
import { type Receiver, type Transport, toHeaderMap, type WireRequest } from './transport.js';

/** Just under the five seconds after which many servers close an idle socket. */
const IDLE_MS = 4000;

type SocketCallback = (error: Error | null, socket?: Socket) => void;

/** HTTP/1.1, with a socket for each request that is under way. */
export class Http1 implements Transport {
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_MS });

  constructor(openSocket: () => Promise<Socket>) {
    const createConnection = (_options: unknown, callback: SocketCallback): void =>
      void openSocket().then((socket) => callback(null, socket), callback);
    Object.assign(this.#agent, { createConnection });
  }

  send({ method, path, headers, body }: WireRequest, receiver: Receiver): () => void {
    // The lenient parser reads what browsers read, such as lines that end without a carriage return.
    const options = {
      agent: this.#agent,
      method,
      path,
      headers,
      maxHeaderSize: LIMITS.headerBytes,
      insecureHTTPParser: true,
    };
    const request = http.request(options);
    let response: IncomingMessage | undefined;
    request.maxHeadersCount = 0;
    request.on('response', (message) => {
      response = message.on('end', receiver.onEnd).on('error', receiver.onError);
      receiver.onResponse(message.statusCode ?? 0, toHeaderMap(message.rawHeaders), message);
    });
    // Stray bytes after a whole response do it no harm.
    request.on('error', (error) => response?.complete || receiver.onError(error));
    request.on('close', () => response || receiver.onError(new Error('The server closed the connection')));
    request.end(body === undefined ? undefined : Buffer.from(body));
    return () => request.destroy();
  }

  close(): void {
    this.#agent.maxFreeSockets = 0;
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}
