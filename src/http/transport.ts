import type { Readable } from 'node:stream';
import type { HeaderMap } from '../model/reply.js';

/** A request as it goes on the wire. */
export interface WireRequest {
  method: string;
  path: string;
  /** With names in lower case, and with `host`. */
  headers: Record<string, string>;
  body?: string;
}

/** Hears of one request. Only the first of `onEnd` and `onError` counts. */
export interface Receiver {
  onResponse(status: number, headers: HeaderMap, body: Readable): void;
  /** The body is whole. */
  onEnd(): void;
  onError(error: unknown): void;
}

/** One version of HTTP, spoken to one origin. */
export interface Transport {
  /** Returns the function that cancels the request. */
  send(request: WireRequest, receiver: Receiver): () => void;
  /** Gives up its sockets, each as soon as it is idle. */
  close(): void;
}

/** Such a request changes nothing, so it does no harm to send it twice. */
export const isSafe = (method: string): boolean => method === 'GET' || method === 'HEAD';

/** The server has said that it did not act on the request, which may therefore be sent again. */
export class Unprocessed extends Error {}

/** `raw` has each name followed by its value. A header that stands more than once becomes a list. */
export function toHeaderMap(raw: string[]): HeaderMap {
  const headers: HeaderMap = {};
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i]?.toLowerCase() ?? '';
    const value = raw[i + 1] ?? '';
    if (name.startsWith(':')) continue;
    const earlier = Object.hasOwn(headers, name) ? headers[name] : undefined;
    if (Array.isArray(earlier)) earlier.push(value);
    else headers[name] = earlier === undefined ? value : [earlier, value];
  }
  return headers;
}
