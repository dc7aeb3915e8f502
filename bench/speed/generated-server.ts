// Serves generated sites on loopback. Arguments: the port, and how many addresses to listen on.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { addressOf, LEVEL_WIDTH, LEVELS, SITEMAP_URLS, SITEMAPS, SMALL_PAGE_BYTES } from './generated.js';

const FILLER = `<p>${'Some words to stand in for the text of a page. '.repeat(40)}</p>`;
const FAN_OUT = 10;

const scatter = (number: number, bound: number): number => (Math.imul(number + 1, 2654435761) >>> 8) % bound;
const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

interface GeneratedPage {
  links: number[];
  delayMs?: number;
  bytes?: number;
}

/** Ten children, five navigation links and five links to anywhere before it. */
function tree(size: number, page: number): GeneratedPage {
  const children = upTo(FAN_OUT).map((i) => page * FAN_OUT + i + 1);
  const back = upTo(5).map((i) => scatter(page * 5 + i, page + 1));
  return { links: [...children, ...upTo(5), ...back].filter((link) => link < size) };
}

/** Each page links to three of the next level. One in a hundred is slow. */
function levels(_size: number, page: number): GeneratedPage {
  const level = Math.ceil(page / LEVEL_WIDTH);
  const next = page === 0 ? upTo(LEVEL_WIDTH) : [0, 1, 2].map((i) => (page + i * 67) % LEVEL_WIDTH);
  const links = level < LEVELS ? next.map((i) => level * LEVEL_WIDTH + i + 1) : [];
  return { links, delayMs: page % 100 === 50 ? 3000 : 50 };
}

/** A page is at `/KIND/SIZE/NUMBER`. */
const KINDS: Record<string, (size: number, page: number) => GeneratedPage> = {
  tree,
  levels,
  small: (size, page) => ({ ...tree(size, page), bytes: SMALL_PAGE_BYTES }),
  chain: (size, page) => ({ links: page + 1 < size ? [page + 1] : [] }),
};

/** `/sitemap.xml` is the index of `/sitemap-0.xml` and so on. */
function sitemap(origin: string, number: string | undefined): string {
  const entries = number
    ? upTo(SITEMAP_URLS).map((i) => `<url><loc>${origin}/small/1/${Number(number) * SITEMAP_URLS + i}</loc></url>`)
    : upTo(SITEMAPS).map((i) => `<sitemap><loc>${origin}/sitemap-${i}.xml</loc></sitemap>`);
  const root = number ? 'urlset' : 'sitemapindex';
  return `<${root}>${entries.join('')}</${root}>`;
}

function answer({ url = '', headers }: IncomingMessage, response: ServerResponse): void {
  if (url.startsWith('/sitemap')) return void response.end(sitemap(`http://${headers.host}`, /\d+/.exec(url)?.[0]));
  const [, kind = '', size, page] = url.split('/');
  const generated = KINDS[kind]?.(Number(size), Number(page));
  if (!generated) return void response.writeHead(404).end();
  const { links, delayMs, bytes } = generated;
  const anchors = links.map((link) => `<a href="${link}">${link}</a>`).join('');
  const html = `<!doctype html><title>Page ${page}</title>${anchors}${FILLER}`.slice(0, bytes);
  const send = (): void => void response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  if (delayMs) setTimeout(send, delayMs);
  else send();
}

const [port, hosts = 1] = process.argv.slice(2).map(Number);
for (const host of upTo(hosts)) createServer(answer).listen(port, addressOf(host));
