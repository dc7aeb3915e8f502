import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export const PAGES = 120;
/** What a page has once it is complete. */
export const READY = '.product';

const DATA_MS = 50;
const SCRIPT_BYTES = 300_000;
const LINKS_PER_PAGE = 10;

const SHELL = '<!doctype html><title>Shop</title><div id="root"></div><script src="/app.js"></script>';

function script(): string {
  let code = 'const parts = [];\n';
  for (let i = 0; code.length < SCRIPT_BYTES; i++) {
    code += `parts.push(function part${i}(text) { return text.split(' ').map((word) => word + ${i}).join('-'); });\n`;
  }
  return `${code}fetch('/data' + location.pathname).then((reply) => reply.json()).then(({ html }) => { root.innerHTML = html; });`;
}

function contentOf(page: number): string {
  const children = Array.from({ length: LINKS_PER_PAGE }, (_, i) => page * LINKS_PER_PAGE + i + 1);
  const links = children.filter((child) => child < PAGES).map((child) => `<a href="/${child}">Product ${child}</a>`);
  const text = '<p>It is made of oak, comes in three sizes, and is sent within two days of the order.</p>'.repeat(5);
  return `<main class="product"><h1>Product ${page}</h1>${text}${links.join(' ')}</main>`;
}

/** Serves an app on loopback. One page in `every` is an empty shell that a script fills; the server fills the others. */
export async function serveApp(every: number): Promise<{ url: string; close(): void }> {
  const code = script();
  const server = createServer(({ url = '' }, response) => {
    const send = (type: string, body: string, headers = {}): void =>
      void response.writeHead(200, { 'content-type': type, ...headers }).end(body);
    const [, isData, number] = /^(\/data)?\/(\d+)$/.exec(url) ?? [];
    const page = Number(number);
    if (url === '/app.js') send('text/javascript', code, { 'cache-control': 'max-age=3600' });
    else if (number === undefined) response.writeHead(404).end();
    else if (isData) setTimeout(send, DATA_MS, 'application/json', JSON.stringify({ html: contentOf(page) }));
    else send('text/html', page % every === every - 1 ? SHELL : `<!doctype html><title>Shop</title>${contentOf(page)}`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/0`, close: () => void server.close() };
}
