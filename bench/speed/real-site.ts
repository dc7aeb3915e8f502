import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import mime from 'mime';
import { type Crawler, crawlee, ripplecrawl, scrapy, wget, wget2 } from './crawlers.js';
import { median, ROOT, table } from './measure.js';
import { MANUALS } from './nginx.js';

const LATENCY_MS = 50;
const CERTIFICATE = join(ROOT, 'test/fixtures/tls/cert.pem');

const CRAWLERS: Record<string, Crawler> = {
  Ripplecrawl: (url) => ripplecrawl(url, '--ca', CERTIFICATE),
  Crawlee: crawlee,
  Scrapy: scrapy,
  wget: (url) => wget(url, `--ca-certificate=${CERTIFICATE}`, '--compression=gzip'),
  wget2: (url) => wget2(url, `--ca-certificate=${CERTIFICATE}`, '--no-ocsp'),
};

/** PostgreSQL's manual, served as real sites are: with TLS, HTTP/2, gzip and latency. */
export async function realSite(): Promise<void> {
  const files = new Map(
    readdirSync(MANUALS.PostgreSQL).map((name) => {
      const plain = readFileSync(join(MANUALS.PostgreSQL, name));
      return [`/${name}`, { plain, gzip: gzipSync(plain), type: `${mime.getType(name)}; charset=utf-8` }];
    }),
  );
  const pages = new Set<string>();
  let version = '';
  const identity = { cert: readFileSync(CERTIFICATE), key: readFileSync(join(ROOT, 'test/fixtures/tls/key.pem')) };
  const server = createSecureServer({ ...identity, allowHTTP1: true }, ({ url, headers, httpVersion }, response) => {
    const file = files.get(url);
    if (file?.type.startsWith('text/html')) pages.add(url);
    version = httpVersion;
    setTimeout(() => {
      if (!file) return void response.writeHead(404).end();
      const isGzip = String(headers['accept-encoding']).includes('gzip');
      const body = isGzip ? file.gzip : file.plain;
      const coding = isGzip ? { 'content-encoding': 'gzip' } : {};
      response.writeHead(200, { 'content-type': file.type, 'content-length': body.length, ...coding }).end(body);
    }, LATENCY_MS);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}/index.html`;
  const row = table('Crawler', 'HTTP', 'HTML pages', 'Wall s', 'CPU ms a page', 'Peak MB', 'Runs');
  try {
    for (const [name, crawler] of Object.entries(CRAWLERS)) {
      pages.clear();
      const { wallS, cpuS, peakMb, runs } = await median(() => crawler(url), 10);
      row(name, version, pages.size, wallS, (cpuS * 1000) / pages.size, peakMb, runs);
    }
  } finally {
    server.close();
  }
}
