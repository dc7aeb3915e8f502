import { X509Certificate } from 'node:crypto';
import https from 'node:https';
import net from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemProxyFor } from '../../src/http/proxy.js';
import { toSeed } from '../../src/model/seeds.js';
import { rawSite, started } from '../support/servers.js';
import { serve, startSite } from '../support/site.js';
import { sender } from './client.js';
import { certificateIssuer } from './pki.js';

const serveTls = (identity: https.ServerOptions) =>
  started(
    https.createServer(identity, (_, response) => response.end()),
    'https',
  );

test('missing intermediates are fetched, past the guard, and only a trusted root counts', async () => {
  const issuers = await serve({});
  const issue = certificateIssuer();
  const signedBy = (signer: string) => ({ signer, issuerUrl: issuers.url + signer });
  const root = issue('root');
  const upper = issue('upper', signedBy('root'));
  const lower = issue('lower', signedBy('upper'));
  const leaf = issue('leaf', { ...signedBy('lower'), isLeaf: true });
  for (const [name, { cert }] of Object.entries({ root, upper, lower })) {
    issuers.routes[`/${name}`] = { body: new X509Certificate(cert).raw };
  }
  const url = await serveTls(leaf);

  await expect(sender({ ca: root.cert })(url)).rejects.toThrow(/intermediate.*not a public address/);
  expect(issuers.hits).toEqual([]);
  const send = sender({ ca: root.cert, allowPrivate: true });
  expect((await send(url)).status).toBe(200);
  expect((await send(await serveTls({ key: leaf.key, cert: leaf.cert + lower.cert }))).status).toBe(200);
  await expect(sender({ allowPrivate: true })(url)).rejects.toMatchObject({ reason: 'tls' });
  const forged = await serveTls(issue('forged', { ...signedBy('leaf'), isLeaf: true }));
  issuers.routes['/leaf'] = { body: leaf.cert };
  await expect(send(forged)).rejects.toMatchObject({ reason: 'tls' });
});

test('after an idle socket is reset, a GET is sent again and a POST is not', async () => {
  const site = await serve({ '/': '', '*': ({ nth }, response) => (nth > 1 ? '' : void response.destroy()) });
  const send = sender();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  async function afterPause(path: string, request = {}) {
    await send(site.url);
    vi.advanceTimersByTime(2000);
    return send(site.origin + path, request);
  }
  expect((await afterPause('/get')).status).toBe(200);
  await expect(afterPause('/post', { method: 'POST', body: 'a' })).rejects.toMatchObject({ reason: 'connection' });
  expect(site.count('/post')).toBe(1);
});

test('untidy HTTP/1.1 is read as a browser reads it', async () => {
  const answers = {
    '/bare': 'HTTP/1.1 200 OK\ncontent-length: 2\nconnection: close\n\nok',
    '/stray': 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\nconnection: close\r\n\r\nok and more',
    '/hints': 'HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.0 200 OK\r\n\r\nok',
    '/control': 'HTTP/1.0 200 OK\r\nx-odd: a\x01b\r\n\r\nok',
  };
  const url = await rawSite(answers);
  for (const path of Object.keys(answers)) expect(String((await sender()(url + path.slice(1))).body), path).toBe('ok');
});

test('a body of no stated length that ends in a reset is not whole', async () => {
  const server = net.createServer((socket) =>
    socket.once('data', () =>
      socket.write('HTTP/1.0 200 OK\r\n\r\nhalf', () => setTimeout(() => socket.resetAndDestroy(), 50)),
    ),
  );
  await expect(sender()(await started(server))).rejects.toMatchObject({ reason: 'connection' });
});

test('a language is asked for, and a cookie that the site renews replaces the given one', async () => {
  const site = await serve({ '/': { headers: { 'set-cookie': 'sid=new' } } });
  const send = sender({ headers: { Cookie: 'sid=old; theme=dark' } });
  for (const headers of [undefined, undefined, { cookie: 'sid=own' }]) await send(site.url, { headers });
  expect(site.hits.map(({ headers }) => headers.cookie)).toEqual([
    'sid=old; theme=dark',
    'theme=dark; sid=new',
    'theme=dark; sid=own',
  ]);
  expect(site.hits[0].headers['accept-language']).toMatch(/^en/);
});

test("a lookup that fails for want of file descriptors is tried again, and is never the site's fault", async () => {
  const site = await serve({ '/': '' });
  let failures = 1;
  async function resolver() {
    if (failures-- > 0) throw Object.assign(new Error('getaddrinfo EBUSY'), { code: 'EBUSY' });
    return [{ address: '127.0.0.1', family: 4 }];
  }
  const url = site.url.replace('127.0.0.1', 'shop.test');
  expect((await sender({}, { resolver })(url)).status).toBe(200);
  failures = Infinity;
  await expect(sender({}, { resolver })(url)).rejects.toMatchObject({ name: 'ShortageError' });
});

test("the system's proxy carries large headers, and is named when it is down", async () => {
  const proxy = await startSite({ 'http://far.test/': { headers: { 'x-policy': 'a'.repeat(100_000) } } });
  const resolver = () => Promise.reject(new Error('No name is looked up'));
  vi.stubEnv('http_proxy', proxy.origin).stubEnv('no_proxy', 'near.test');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await sender({}, { resolver })('http://far.test/')).status).toBe(200);
  proxy.close();
  await expect(sender({}, { resolver })('http://far.test/')).rejects.toThrow(
    /proxy at 127.0.0.1:\d+ cannot be reached/,
  );
});

test.each([
  ['http://a.test/', '', 'http://plain:1'],
  ['https://a.test/', '', 'http://secure:2'],
  ['https://a.test/', '*', undefined],
  ['https://www.a.test/', 'b.test, .A.test', undefined],
  ['https://a.test/', '*.a.test:443', undefined],
  ['https://a.test/', 'a.test:80', 'http://secure:2'],
  ['https://nota.test/', 'a.test', 'http://secure:2'],
  ['http://10.1.2.3/', '10.0.0.0/8', undefined],
  ['http://127.0.0.2/', '', undefined],
  ['http://[::1]/', '', undefined],
  ['http://app.localhost/', '', undefined],
])('%s with NO_PROXY=%s goes through %s', (url, NO_PROXY, proxy) => {
  expect(systemProxyFor(new URL(url), { http_proxy: 'plain:1', HTTPS_PROXY: 'http://secure:2', NO_PROXY })).toBe(proxy);
});

test.each([
  'http://ann:open/sesame@shop.test/',
  'https://ann:open#sesame@shop.test/',
  'https://ann@mail.test:open/sesame@shop.test/',
  'ftp://ann:sesame@shop.test/',
  'ann:open/sesame@shop.test',
  `http://ann:${'sesame/'.repeat(50)}@shop.test/`,
])('the error for %s has its host, and not its password', (url) => {
  expect(() => toSeed(url)).toThrow(/^(?!.*sesame).*shop\.test/);
});
