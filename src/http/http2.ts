import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from 'node:http2';
import type { Socket } from 'node:net';
import { FetchError } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
import { isSafe, type Receiver, type Transport, toHeaderMap, Unprocessed, type WireRequest } from './transport.js';

const { NGHTTP2_CANCEL, NGHTTP2_FLAG_END_STREAM, NGHTTP2_HTTP_1_1_REQUIRED, NGHTTP2_REFUSED_STREAM } = constants;

const IDLE_MS = 30_000;
/** What a server may send ahead, for one body and for all. The defaults allow only 64 KiB for each round trip. */
const STREAM_WINDOW_BYTES = 1 << 20;
const SESSION_WINDOW_BYTES = 16 << 20;

/** HTTP/2, with all requests on one socket. */
export class Http2 implements Transport {
  /** The server has asked for HTTP/1.1. */
  isDeclined = false;
  readonly #session: ClientHttp2Session;
  #isRetired = false;

  constructor(site: URL, socket: Socket) {
    this.#session = connect(site, {
      createConnection: () => socket,
      maxHeaderListPairs: LIMITS.headerBytes / 32,
      maxSessionMemory: 100,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES, maxHeaderListSize: LIMITS.headerBytes },
    });
    // An error of the session reaches each of its streams.
    this.#session.on('error', () => {}).setTimeout(IDLE_MS, () => this.close());
    this.#session.on('connect', () => this.isOpen && this.#session.setLocalWindowSize(SESSION_WINDOW_BYTES));
    this.#session.on('goaway', (code) => {
      this.isDeclined ||= code === NGHTTP2_HTTP_1_1_REQUIRED;
    });
  }

  get isOpen(): boolean {
    return !this.#isRetired && !this.#session.closed && !this.#session.destroyed;
  }

  send({ method, path, headers: { host, ...headers }, body }: WireRequest, receiver: Receiver): () => void {
    const head = { ':method': method, ':path': path, ':authority': host, ...headers };
    const stream = this.#session.request(head, { endStream: body === undefined });
    let hasResponse = false;
    let isWhole = false;
    let failure: Error | undefined;
    function markWhole(): void {
      isWhole = true;
    }
    onLastData(stream, markWhole);
    stream.on('trailers', markWhole);
    stream.on('response', (fields, flags: number, raw: string[] = []) => {
      hasResponse = true;
      isWhole ||= (flags & NGHTTP2_FLAG_END_STREAM) !== 0;
      receiver.onResponse(fields[':status'] ?? 0, toHeaderMap(raw), stream);
    });
    stream.on('end', () => (isWhole && hasResponse ? receiver.onEnd() : stream.destroy()));
    stream.on('error', (error) => {
      failure = error;
    });
    stream.on('close', () => {
      this.isDeclined ||= stream.rstCode === NGHTTP2_HTTP_1_1_REQUIRED;
      if (!hasResponse) receiver.onError(this.#whyUnanswered(stream, method, failure));
      else if (!isWhole || !stream.readableEnded) receiver.onError(cutOff(stream));
    });
    if (body !== undefined) stream.end(body);
    return () => {
      // The socket may be dead, and then every later request on it would wait in vain too.
      if (!hasResponse) this.close();
      stream.close(NGHTTP2_CANCEL);
      stream.resume();
    };
  }

  close(): void {
    this.#isRetired = true;
    // Requests that were just made go out first.
    setImmediate(() => this.#session.close());
  }

  #whyUnanswered({ rstCode }: ClientHttp2Stream, method: string, cause?: Error): Error {
    const message = cause?.message ?? 'The server closed the connection';
    // A server that declines the whole session may have acted on some of its requests.
    const isDeclined = this.isDeclined && (isSafe(method) || !this.#session.destroyed);
    if (isDeclined || rstCode === NGHTTP2_REFUSED_STREAM) return new Unprocessed(message);
    return cause ?? Object.assign(new Error(message), { code: 'ECONNRESET' });
  }
}

const cutOff = ({ rstCode }: ClientHttp2Stream): FetchError =>
  new FetchError('connection', `The body was cut off (HTTP/2 error code ${rstCode})`, true);

/**
 * Node ends a stream that is reset just as one that is whole, and often with no error. The one difference is that the
 * end of a whole body is pushed before the stream is closed.
 */
function onLastData(stream: ClientHttp2Stream, listener: () => void): void {
  const push = stream.push.bind(stream);
  stream.push = (chunk) => {
    if (chunk === null && !stream.closed) listener();
    return push(chunk);
  };
}
