import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import http2 from 'node:http2';
import https from 'node:https';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, deflateSync, gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { crawled } from '../support/run.js';
import { passwordProxy, rawSite, started, TLS } from '../support/servers.js';
import { linksTo, serve, siteListener } from '../support/site.js';

const PAGE = `<title>Whole</title>${'text '.repeat(5000)}`;
const coded = (coding: string, body: Buffer) => ({ headers: { 'content-encoding': coding }, body });
const twoPages = () => siteListener({ '/': linksTo('/a'), '/a': '' });

test('every coding that is offered is decoded', async () => {
  const routes = {
    '/gzip': coded('gzip', gzipSync(PAGE)),
    '/zlib': coded('deflate', deflateSync(PAGE)),
    '/raw': coded('deflate', deflateRawSync(PAGE)),
    '/br': coded('br', brotliCompressSync(PAGE)),
    '/both': coded('gzip, br', brotliCompressSync(gzipSync(PAGE))),
  };
  const site = await serve(routes);
  const { fetched } = await crawled({ seeds: Object.keys(routes).map((path) => site.origin + path) });
  expect(fetched.map(({ html }) => html)).toEqual(Array(5).fill(PAGE));
});

test('a compressed body is stored as it came, and read back decoded, however large', async () => {
  const texts = [2000, 2e6].map((size) => randomBytes(size).toString('hex'));
  const bodies = [brotliCompressSync(texts[0]), gzipSync(texts[1])];
  const site = await serve({ '/0': coded('br', bodies[0]), '/1': coded('gzip', bodies[1]) });
  const { at, out } = await crawled({ seeds: [`${site.url}0`, `${site.url}1`] });
  expect([at('/0').html === texts[0], at('/1').html === texts[1]]).toEqual([true, true]);
  expect(at('/0').headers).toMatchObject({ 'content-length': '4000' });
  expect(at('/0').headers).not.toHaveProperty('content-encoding');
  const warcs = readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.warc.gz'));
  expect(warcs.some((name) => gunzipSync(readFileSync(join(out, name))).includes(bodies[0]))).toBe(true);
});

test('a cut body is retried, and never taken for a page', async () => {
  const site = await serve({ '/': coded('gzip', gzipSync(PAGE).subarray(0, 40)) });
  const url = await rawSite({
    '/short': 'HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n<title>',
    '/closing': 'HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 99\r\n\r\n<title>',
    '/chunks': 'HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n3\r\n<b>\r\n',
    '/last': 'HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n3\r\n<b>\r\n',
  });
  const seeds = [site.url, ...['short', 'closing', 'chunks', 'last'].map((path) => url + path)];
  const { pages } = await crawled({ seeds, maxAttempts: 2 });
  expect(pages.map(({ state, attempts }) => `${state} ${attempts}`)).toEqual(Array(5).fill('failed 2'));
});

test('the size limit holds after decompression, and the time limit for a body that drips', async () => {
  const site = await serve({
    '/bomb': coded('gzip', gzipSync(Buffer.alloc(20e6))),
    '/drip': (_, response) => void response.write('<title>'),
  });
  const { at } = await crawled({
    seeds: [`${site.url}bomb`, `${site.url}drip`],
    maxBodyBytes: 1e6,
    timeoutMs: 4000,
    maxAttempts: 1,
  });
  expect([at('/bomb').reason, at('/drip').reason]).toEqual(['too-large', 'timeout']);
});

test('large headers are fine, and a response that is not HTTP fails once', async () => {
  const url = await rawSite({
    '/large': `HTTP/1.1 200 OK\r\nconnection: close\r\nx-policy: ${'a'.repeat(100_000)}\r\n\r\n<p>`,
    '/noise': 'Welcome to our mail server\r\n\r\n',
  });
  const { at } = await crawled({ seeds: [`${url}large`, `${url}noise`] });
  expect(at('/large').state).toBe('fetched');
  expect(at('/noise')).toMatchObject({ state: 'failed', reason: 'protocol', attempts: 1 });
});

test('TLS is verified, a failure names its cause, and a CA can be added', async () => {
  const url = await started(https.createServer(TLS, twoPages().listener), 'https');
  expect((await crawled({ seeds: [url] })).at('/')).toMatchObject({
    reason: 'tls',
    message: expect.stringMatching(/self.signed/),
  });
  expect((await crawled({ seeds: [url], ca: TLS.cert })).paths).toEqual(['/', '/a']);
});

test('a server that speaks only HTTP/2 is crawled', async () => {
  const url = await started(http2.createSecureServer(TLS, twoPages().listener as never), 'https');
  expect((await crawled({ seeds: [url], ca: TLS.cert })).paths).toEqual(['/', '/a']);
});

test('a proxy with a password carries http and https, and its password shows nowhere', async () => {
  const proxy = await passwordProxy();
  const secure = twoPages();
  const seeds = [(await serve({ '/': '' })).url, await started(https.createServer(TLS, secure.listener), 'https')];
  const { fetched, status } = await crawled({ seeds, ca: TLS.cert, proxy: proxy.url });
  expect(fetched).toHaveLength(3);
  expect(proxy.seen).toEqual(expect.arrayContaining([seeds[0], new URL(seeds[1]).host]));
  expect(JSON.stringify([status, secure.hits])).not.toMatch(/p(@|%40)ss|proxy-auth/);

  const refused = await crawled({ seeds, ca: TLS.cert, proxy: proxy.bare, maxAttempts: 1 });
  expect(refused.pages.map(({ message }) => message)).toEqual(Array(2).fill(expect.stringMatching(/407/)));
});

test('https to a plain server says what to try', async () => {
  const site = await serve({});
  expect((await crawled({ seeds: [site.url.replace('http', 'https')] })).at('/').message).toMatch(/with http:/);
});
