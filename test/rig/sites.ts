import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { seededRandom } from '../support/random.js';
import { times } from '../support/site.js';
import type { StackTime } from './time.js';

export interface Shape {
  hosts: number;
  pages: number;
  /** Links to the first pages of the same site, alike on all of its pages. */
  navigationLinks: number;
  /** Links to any page of the same site. The first few form a tree, so that every page is reached. */
  contentLinks: number;
  /** Of the content links outside the tree, the share that leads to another site. */
  foreignShare: number;
  pageBytes: number;
  latencyMs: number;
  /** Each front page sets a cookie, which all other pages expect. */
  session?: boolean;
}

const BRANCHES = 4;
const SESSION = 'session=open';

/** Words of a made-up language, common ones more often, so that pages compress about as prose does. */
function prose(bytes: number) {
  const random = seededRandom(1);
  const words = times(3000, () => times(2 + random.below(7), () => random.pick([...'etaoinshrdlucmfwyp'])).join(''));
  const sentence = () => times(25, () => words[Math.floor(words.length ** random.next()) - 1]).join(' ');
  return times(Math.ceil(bytes / 100), () => `<p class="text">${sentence()}.</p>\n`).join('');
}

/**
 * Generated sites, each on a loopback address of its own, since hosts that share an address share a lane.
 * Page `n` is on site `n % hosts`.
 */
export async function startSites(shape: Shape, time: StackTime) {
  const { hosts, pages, navigationLinks, contentLinks, foreignShare, pageBytes, latencyMs } = shape;
  const text = prose(pageBytes * 4);
  const load = times(hosts, () => ({ now: 0, peak: 0 }));
  const hits = new Map<number, number>();
  const edited = new Set<number>();
  const lostSessions: number[] = [];

  const pathOf = (page: number) => (page < hosts ? '/' : `/articles/${page}/a-title-of-about-the-usual-length`);
  const urlOf = (page: number) => `${origins[page % hosts]}${pathOf(page)}`;

  function linksOf(page: number) {
    const random = seededRandom(page);
    const [site, place] = [page % hosts, Math.floor(page / hosts)];
    const onSite = (index: number) => index * hosts + site;
    const children = times(BRANCHES, (i) => onSite(place * BRANCHES + i + 1)).filter((child) => child < pages);
    const others = times(contentLinks - children.length, () =>
      random.chance(foreignShare) ? random.below(pages) : onSite(random.below(Math.ceil((pages - site) / hosts))),
    );
    return [...times(navigationLinks, onSite).filter((link) => link < pages), ...children, ...others];
  }

  function htmlOf(page: number) {
    const hrefs = linksOf(page).map((link) => (link % hosts === page % hosts ? pathOf(link) : urlOf(link)));
    const head = `<!doctype html><title>Page ${page}${edited.has(page) ? ', edited' : ''}</title>${hrefs.map((href) => `<a href="${href}">Read on</a>`).join('')}`;
    const from = text.indexOf('<p', (page * 7919) % (pageBytes * 2));
    return head + text.slice(from, from + Math.max(0, pageBytes - head.length));
  }

  async function startSite(site: number) {
    const server = http.createServer(async ({ url = '', headers }, response) => {
      let isOpen = true;
      const leave = () => {
        if (isOpen) load[site].now--;
        isOpen = false;
      };
      load[site].peak = Math.max(load[site].peak, ++load[site].now);
      response.once('close', leave);
      await time.sleep(latencyMs);
      // Before the answer, which lets the crawler send its next request.
      leave();
      const page = url === '/' ? site : Number(url.split('/')[2]);
      if (!(page < pages)) return void response.writeHead(404).end();
      if (shape.session && page >= hosts && headers.cookie !== SESSION) lostSessions.push(page);
      if (shape.session && page < hosts) response.setHeader('set-cookie', `${SESSION}; Path=/`);
      hits.set(page, (hits.get(page) ?? 0) + 1);
      const etag = edited.has(page) ? '"second"' : '"first"';
      if (headers['if-none-match'] === etag) return void response.writeHead(304, { etag }).end();
      response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', etag }).end(htmlOf(page));
    });
    await once(server.listen(0, `127.0.1.${site + 1}`), 'listening');
    return server;
  }

  const servers = await Promise.all(times(hosts, startSite));
  const origins = servers.map((server) => {
    const { address, port } = server.address() as AddressInfo;
    return `http://${address}:${port}`;
  });

  return {
    urlOf,
    hits,
    /** Add a page to give it another title and ETag. */
    edited,
    /** The pages that were asked for without the cookie. */
    lostSessions,
    seeds: times(hosts, urlOf),
    /** The most requests that any one site had open at once. */
    peakLoad: () => Math.max(...load.map(({ peak }) => peak)),
    /** Each URL's depth by a plain breadth-first search from the seeds, in which `deadEnd` has no links. */
    search(deadEnd?: number) {
      const depths = new Map(times(hosts, (page) => [page, 0]));
      for (const [page, depth] of depths) {
        if (page !== deadEnd) for (const link of linksOf(page)) if (!depths.has(link)) depths.set(link, depth + 1);
      }
      return new Map([...depths].map(([page, depth]) => [urlOf(page), depth]));
    },
    close() {
      for (const server of servers) server.close().closeAllConnections();
    },
  };
}
