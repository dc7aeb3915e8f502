import type { Web } from '../../src/engine/web.js';
import type { Failure } from '../../src/model/failure.js';
import type { Reply } from '../../src/model/reply.js';
import type { Sites } from './sites.js';
import type { Process, World } from './world.js';

export const AWAY: Failure = { reason: 'connection', message: 'Refused', retry: true };
export const CHALLENGE: Reply = { status: 200, headers: { 'cf-mitigated': 'challenge' }, body: Buffer.from('Wait') };

/** Digits do not tell pages apart, so they are spelt as letters. */
const spelt = (text: string) => text.replace(/\W/g, '').replace(/\d/g, (digit) => 'abcdefghij'[Number(digit)]);

/** The sites, and the requests that they saw. */
export class Traffic {
  /** Requests for pages. */
  readonly log: { url: string; start: number; end: number }[] = [];
  readonly controls: { url: string; start: number }[] = [];
  readonly robotsAsked: number[] = [];
  /** The most requests that any host had open at once. A frozen worker's stay open, and nothing can prevent that. */
  peak = 0;
  /** Requests that a worker started after another had taken its lane over. */
  strays = 0;
  robotsText = '';
  /** May answer in place of the site. */
  intercept?: (url: string, access: Parameters<Web['fetch']>[1]) => Reply | Failure | undefined;
  interceptMs = (_url: string) => 5;
  readonly #open = new Set<{ host: string; process: Process }>();
  readonly #served = new Map<string, number>();

  constructor(
    private readonly world: World,
    private readonly sites: Sites,
  ) {}

  count(url: string) {
    return this.log.filter((request) => request.url === url).length;
  }

  webFor(process: Process, hooks: Partial<Web> = {}): Web {
    const { time } = this.world;
    return {
      robots: async (origin, access) => {
        this.robotsAsked.push(time.now);
        await process.sleep(5);
        return this.intercept?.(`${origin}/robots.txt`, access) === AWAY ? AWAY : { text: this.robotsText };
      },
      fetch: async ({ url, headers }, access) => {
        const page = this.sites.get(url) ?? { links: [], ms: 0, status: 404 };
        const request = { host: new URL(url).host, process };
        const entry = { url, start: time.now, end: Infinity };
        const isControl = headers?.['cache-control'] === 'no-cache';
        (isControl ? this.controls : this.log).push(entry);
        if (!process.holdsALane) this.strays++;
        this.#open.add(request);
        const rivals = [...this.#open].filter(
          ({ host, process }) => host === request.host && !process.isDead && !process.hasFrozen,
        );
        this.peak = Math.max(this.peak, rivals.length);
        const intercepted = this.intercept?.(url, access);
        await Promise.race([
          process.sleep(intercepted ? this.interceptMs(url) : page.ms),
          new Promise((resolve) => access.signal.addEventListener('abort', resolve)),
        ]);
        if (page.poison) await process.crash();
        this.#open.delete(request);
        entry.end = time.now;
        if (intercepted) return intercepted;
        const nth = (this.#served.get(url) ?? 0) + 1;
        this.#served.set(url, nth);
        const status = nth <= (page.flaky ?? 0) ? 500 : (page.status ?? 200);
        const etag = String(page.edits ?? 0);
        if (status === 200 && headers?.['if-none-match'] === etag) return { status: 304, headers: {} };
        return { status, headers: { etag }, location: page.location, body: Buffer.from(spelt(url)) };
      },
      read: async ({ url }, { status, headers }) => {
        if (status !== 200) return { facts: {} };
        const links = [...new Set(this.sites.get(url)?.links)];
        return { facts: { bodyHash: `${url} ${headers.etag}` }, outlinks: { links }, data: [url] };
      },
      hasSameContent: async () => false,
      hasCredentials: () => false,
      ...hooks,
    };
  }
}
