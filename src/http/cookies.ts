import { type Cookie, CookieJar, MemoryCookieStore } from 'tough-cookie';
import { domainOf, hostOf } from '../model/url.js';

/** What browsers keep: so many bytes a cookie. The total has to fit a table row. */
const COOKIE_BYTES = 4096;
const DOMAIN_BYTES = 100_000;

const JAR_OPTIONS = { looseMode: true, allowSpecialUseDomain: true };

/** The cookies of one registrable domain. */
export class Cookies {
  #jar?: CookieJar;
  #version: number;

  constructor(
    readonly domain: string,
    saved?: { version: number; cookies: string },
  ) {
    this.#version = saved?.version ?? 0;
    if (saved) this.#jar = CookieJar.deserializeSync(saved.cookies);
  }

  /** Rises whenever a response changes what would be sent. */
  get version(): number {
    return this.#version;
  }

  header(url: string): string | undefined {
    return this.#jar?.getCookieStringSync(url) || undefined;
  }

  store(url: string, setCookie: string | string[] | undefined): void {
    if (setCookie === undefined || domainOf(hostOf(url)) !== this.domain) return;
    this.#jar ??= new CookieJar(new MemoryCookieStore(), JAR_OPTIONS);
    const before = this.#fingerprint();
    for (const cookie of [setCookie].flat()) {
      if (cookie.length <= COOKIE_BYTES) this.#jar.setCookieSync(cookie, url, { ignoreError: true });
    }
    this.#evict();
    if (this.#fingerprint() !== before) this.#version++;
  }

  save(): { version: number; cookies: string } {
    return { version: this.#version, cookies: JSON.stringify(this.#jar) };
  }

  /** Oldest first. The memory store calls back at once. */
  #all(): Cookie[] {
    let all: Cookie[] = [];
    this.#jar?.store.getAllCookies((_, cookies = []) => {
      all = cookies;
    });
    return all;
  }

  #fingerprint(): string {
    return this.#all()
      .map((cookie) => `${cookie.domain}${cookie.path} ${cookie.cookieString()}`)
      .join('\n');
  }

  #evict(): void {
    let bytes = 0;
    for (const cookie of this.#all().reverse()) {
      const isLive = cookie.TTL() > 0;
      if (isLive) bytes += JSON.stringify(cookie).length;
      if (!isLive || bytes > DOMAIN_BYTES)
        this.#jar?.store.removeCookie(cookie.domain, cookie.path, cookie.key, () => {});
    }
  }
}
