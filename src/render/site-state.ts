import { isDeepStrictEqual } from 'node:util';
import type { BrowserContext, Cookie as BrowserCookie } from 'playwright-core';
import { Cookie } from 'tough-cookie';
import type { Cookies } from '../http/cookies.js';
import { type StorageItems, writeStorageScript } from './page-scripts.js';

type SentCookie = Pick<BrowserCookie, 'name' | 'value' | 'domain' | 'path' | 'secure' | 'httpOnly'>;

/**
 * Keeps one browser context in step with the crawl. Before a page, the context gets the cookies and the local storage
 * of that page's site, and no others. Afterwards the crawl takes over what the page changed.
 */
export class SiteState {
  /** What the context held when it was last looked at. */
  #cookies: BrowserCookie[] = [];
  readonly #storage = new Map<string, StorageItems>();

  constructor(private readonly context: BrowserContext) {}

  async lendCookies(jar: Cookies): Promise<void> {
    const wanted = cookiesIn(jar);
    if (isDeepStrictEqual(valuesOf(wanted), valuesOf(this.#cookies))) return;
    await this.context.clearCookies();
    // One at a time, since Chromium refuses a whole list for one cookie that it does not like.
    await Promise.allSettled(wanted.map((cookie) => this.context.addCookies([cookie])));
    this.#cookies = await this.context.cookies();
  }

  /** Returns the script that has to run before the page's own, unless the context is up to date. */
  lendStorage(jar: Cookies, origin: string): string | undefined {
    const wanted = { ...jar.localStorage(origin) };
    if (isDeepStrictEqual(wanted, this.#storage.get(origin) ?? {})) return undefined;
    this.#storage.set(origin, wanted);
    return writeStorageScript(origin, wanted);
  }

  /** A cookie that the site has set anew in the meantime, as after a login, keeps that value. */
  async takeCookies(jar: Cookies): Promise<void> {
    const now = await this.context.cookies();
    const [before, after, kept] = [valuesOf(this.#cookies), valuesOf(now), valuesOf(cookiesIn(jar))];
    const gone = this.#cookies
      .filter((cookie) => !after.has(idOf(cookie)))
      .map((cookie) => ({ ...cookie, expires: 0 }));
    for (const cookie of [...gone, ...now]) {
      const id = idOf(cookie);
      if (after.get(id) !== before.get(id) && kept.get(id) === before.get(id)) store(jar, cookie);
    }
    this.#cookies = now;
  }

  /** Only the items that changed are taken, since other pages may have changed others. */
  takeStorage(jar: Cookies, origin: string, items: StorageItems): void {
    const before = this.#storage.get(origin) ?? {};
    this.#storage.set(origin, items);
    if (isDeepStrictEqual(items, before)) return;
    const kept = Object.entries(jar.localStorage(origin) ?? {}).filter(([key]) => before[key] === items[key]);
    const changed = Object.entries(items).filter(([key, value]) => before[key] !== value);
    jar.keepLocalStorage(origin, Object.fromEntries([...kept, ...changed]));
  }
}

const idOf = ({ domain, path, name }: SentCookie): string => `${domain}${path} ${name}`;

const valuesOf = (cookies: SentCookie[]): Map<string, string> =>
  new Map(cookies.map((cookie) => [idOf(cookie), cookie.value]));

function cookiesIn(jar: Cookies): SentCookie[] {
  const live = jar.all().filter((cookie) => cookie.TTL() > 0);
  return live.map(({ key, value, domain, hostOnly, path, secure, httpOnly }) => ({
    name: key,
    value,
    domain: `${hostOnly ? '' : '.'}${domain}`,
    path: path ?? '/',
    secure,
    httpOnly,
  }));
}

function store(jar: Cookies, { name, value, domain, path, expires, secure, httpOnly }: BrowserCookie): void {
  const host = domain.replace(/^\./, '');
  const cookie = new Cookie({ key: name, value, path, secure, httpOnly, domain: host === domain ? null : host });
  if (expires >= 0) cookie.expires = new Date(expires * 1000);
  jar.store(`https://${host}/`, cookie.toString());
}
