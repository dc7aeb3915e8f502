import http2, { constants, type ServerHttp2Stream } from 'node:http2';
import tls from 'node:tls';
import { expect, test } from 'vitest';
import { started, TLS } from '../support/servers.js';
import { times } from '../support/site.js';
import { sender } from './client.js';

/** Answers HTTP/1.1 with `old`. */
function serveHttp2(onStream: (stream: ServerHttp2Stream, nth: number) => void) {
  let count = 0;
  const server = http2.createSecureServer({ ...TLS, allowHTTP1: true }, (request, response) => {
    if (request.httpVersionMajor === 1) response.end('old');
    else onStream(request.stream.removeAllListeners('wantTrailers'), ++count);
  });
  return started(server, 'https');
}

function frame(type: number, flags: number, payload: number[], stream = 1) {
  return Buffer.from([0, 0, payload.length, type, flags, 0, 0, 0, stream, ...payload]);
}
const [DATA, HEADERS, RESET, SETTINGS] = [0, 1, 3, 4];
const STATUS_200 = 0x88;

/** Node's server ends a body before it resets the stream, so these frames are written by hand. */
function serveFrames(ending: Buffer | 'close') {
  const server = tls.createServer({ ...TLS, ALPNProtocols: ['h2'] }, (socket) => {
    socket.on('error', () => {}).write(frame(SETTINGS, 0, [], 0));
    let received = '';
    socket.on('data', function answer(bytes) {
      received += bytes.toString('hex');
      if (!received.includes('010500000001')) return;
      socket.off('data', answer).write(Buffer.concat([frame(HEADERS, 4, [STATUS_200]), frame(DATA, 0, [65])]));
      if (ending === 'close') socket.end();
      else socket.write(ending);
    });
  });
  return started(server, 'https');
}

test.each([
  ['a reset that cancels', frame(RESET, 0, [0, 0, 0, constants.NGHTTP2_CANCEL])],
  ['a reset with no error', frame(RESET, 0, [0, 0, 0, 0])],
  ['a reset with an error', frame(RESET, 0, [0, 0, 0, constants.NGHTTP2_INTERNAL_ERROR])],
  ['a closed socket', 'close' as const],
])('a body that ends in %s is not whole', async (_, ending) => {
  await expect(sender()(await serveFrames(ending))).rejects.toMatchObject({ reason: 'connection', retry: true });
});

test.each([
  ['an empty last frame', frame(DATA, 1, [])],
  ['a last frame and then a reset', Buffer.concat([frame(DATA, 1, []), frame(RESET, 0, [0, 0, 0, 0])])],
  ['trailers', frame(HEADERS, 5, [0, 1, 120, 1, 121])],
])('a body that ends in %s is whole', async (_, ending) => {
  expect(String((await sender()(await serveFrames(ending))).body)).toBe('A');
});

test('early hints, no body, hundreds of headers and headers copied from a browser are all fine', async () => {
  const url = await serveHttp2((stream) => {
    stream.additionalHeaders({ ':status': 103 });
    stream.respond({ ':status': 304, 'x-many': times(500, String), 'content-length': 1e12 }, { endStream: true });
  });
  const { status, headers } = await sender()(url, { headers: { connection: 'keep-alive', te: 'gzip' } });
  expect([status, headers['x-many']]).toEqual([304, times(500, String)]);
});

test.each<[string, (stream: ServerHttp2Stream) => void]>([
  ['a request', (stream) => stream.close(constants.NGHTTP2_HTTP_1_1_REQUIRED)],
  ['the connection', (stream) => stream.session?.goaway(constants.NGHTTP2_HTTP_1_1_REQUIRED)],
])('a server that asks for HTTP/1.1 for %s gets it', async (_, refuse) => {
  expect(String((await sender()(await serveHttp2(refuse))).body)).toBe('old');
});

test('a server that changes connections every few requests loses none, and sees none twice', async () => {
  let seen = 0;
  const url = await serveHttp2((stream, nth) => {
    seen = nth;
    if (nth % 25 === 0) stream.session?.close();
    setTimeout(() => stream.end('whole', () => {}), 2);
    stream.respond();
  });
  const send = sender();
  await Promise.all(
    times(8, async () => {
      for (let i = 0; i < 20; i++) expect(String((await send(url, { method: 'POST', body: 'a' })).body)).toBe('whole');
    }),
  );
  expect(seen).toBe(160);
});

test('a request that times out does not take the others along', async () => {
  const url = await serveHttp2((stream, nth) => nth > 1 && stream.respond({}, { endStream: true }));
  const send = sender({ timeoutMs: 1000 });
  await expect(send(url)).rejects.toMatchObject({ reason: 'timeout' });
  expect((await send(url)).status).toBe(200);
});
