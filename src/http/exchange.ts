import type { Readable } from 'node:stream';
import type { HeaderMap } from '../model/reply.js';
import { type BodyLimit, Collector, tooLarge } from './body.js';
import type { Share } from './budget.js';
import type { Connection } from './connection.js';
import type { Deadline } from './deadline.js';
import { codeOf } from './fetch-error.js';
import { proxyHeaders, proxyRefusal } from './proxy.js';
import { isSafe, type Transport, Unprocessed, type WireRequest } from './transport.js';

export interface Exchange {
  status: number;
  headers: HeaderMap;
  body?: Buffer;
}

export interface Reception {
  limit: BodyLimit;
  share: Share;
  deadline: Deadline;
  /** Sees the head of the response, and says whether to download the body. */
  onHead(status: number, headers: HeaderMap): boolean;
}

/** A server may close an idle socket just as it is used again, or while a Lambda is frozen. */
const STALE_AFTER_MS = 1000;
const CLOSED_SOCKET = ['ECONNRESET', 'EPIPE'];
const MOST_REFUSALS = 3;

/** One request and its response, with the body as it was sent. No request that may change something is sent twice. */
export async function exchange(connection: Connection, request: WireRequest, reception: Reception): Promise<Exchange> {
  const { site, proxy } = connection.route;
  const forwarder = site.protocol === 'http:' ? proxy : undefined;
  const sent = forwarder
    ? { ...request, path: site.origin + request.path, headers: { ...request.headers, ...proxyHeaders(forwarder) } }
    : request;
  const isIdle = (): boolean => Date.now() - (connection.usedAt ?? Infinity) > STALE_AFTER_MS;
  if (!isSafe(request.method) && isIdle()) connection.closeSockets();

  let mayBeStale = isIdle();
  function onHead(status: number, headers: HeaderMap): boolean {
    mayBeStale = false;
    connection.usedAt = Date.now();
    if (forwarder && status === 407) throw proxyRefusal(status);
    return reception.onHead(status, headers);
  }
  for (let refusals = 0; ; ) {
    try {
      return await receive(await reception.deadline.race(connection.transport()), sent, { ...reception, onHead });
    } catch (error) {
      if (mayBeStale && CLOSED_SOCKET.includes(codeOf(error))) connection.closeSockets();
      else if (!(error instanceof Unprocessed) || ++refusals > MOST_REFUSALS) throw error;
      mayBeStale = false;
    }
  }
}

function receive(transport: Transport, request: WireRequest, reception: Reception): Promise<Exchange> {
  const { limit, share, deadline, onHead } = reception;
  return new Promise((resolve, reject) => {
    const collector = new Collector(limit, share, deadline);
    let head: Exchange;
    let isDone = false;
    function fail(error: unknown): void {
      if (!isDone) cancel();
      isDone = true;
      reject(error);
    }
    function finish(): void {
      if (isDone) return;
      isDone = true;
      if (collector.isOver && !limit.truncate) reject(tooLarge(limit));
      else resolve({ body: collector.finish(), ...head });
    }
    function read(body: Readable): void {
      body.on('data', (chunk: Buffer) => {
        if (isDone) return;
        const wait = collector.add(chunk);
        if (collector.isOver) {
          finish();
          cancel();
        } else if (wait) {
          body.pause();
          void wait.then(() => body.resume());
        }
      });
    }
    function skip(body: Readable): void {
      isDone = true;
      resolve(head);
      // A body that came along with its head is thrown away, so that the socket can be used again.
      body.resume();
      setImmediate(() => body.readableEnded || cancel());
    }
    const cancel = transport.send(request, {
      onResponse(status, headers, body) {
        head = { status, headers };
        const hasBody = request.method !== 'HEAD' && status !== 304;
        try {
          if (!onHead(status, headers)) skip(body);
          else if (hasBody && !limit.truncate && Number(headers['content-length']) > limit.bytes) fail(tooLarge(limit));
          else read(body);
        } catch (error) {
          fail(error);
        }
      },
      onEnd: finish,
      onError(error) {
        isDone = true;
        reject(error);
      },
    });
    deadline.onEnd(fail);
  });
}
