import { Cookie, CookieJar, MemoryCookieStore } from 'tough-cookie';
import { valuesOf } from '../model/headers.js';
import { domainOf, hostOf } from '../model/url.js';

/** What browsers keep of one cookie. */
const COOKIE_BYTES = 4096;
/** A domain's cookies and local storage together have to fit a table row. */
const DOMAIN_BYTES = 100_000;
const STORAGE_BYTES = 100_000;

const JAR_OPTIONS = { looseMode: true, allowSpecialUseDomain: true };

type Items = Record<string, string>;

export interface SavedCookies {
  /** A jar of tough-cookie, as JSON. */
  cookies: string;
  /** Local storage, by origin. */
  storage?: Record<string, Items>;
  changedAt?: number;
}

const nameOf = ({ domain, path, key }: Cookie): string => `${domain} ${path} ${key}`;

/** The cookies and the local storage of one registrable domain. */
export class Cookies {
  /** Rises whenever what would be sent changes. */
  version = 0;
  changedAt = 0;
  #jar?: CookieJar;
  /** Those that were set last come last. */
  readonly #cookies = new Map<string, { cookie: Cookie; bytes: number }>();
  #bytes = 0;
  #storage: Record<string, Items> = {};
  /** What this process has set since it last saved. It is laid over whatever other fetchers have saved meanwhile. */
  readonly #unsaved = new Map<string, Cookie | Items>();

  constructor(readonly domain: string) {}

  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  header(url: string): string | undefined {
    return this.#jar?.getCookieStringSync(url) || undefined;
  }

  store(url: string, setCookie: string | string[] | undefined): void {
    if (setCookie === undefined || domainOf(hostOf(url)) !== this.domain) return;
    for (const text of valuesOf(setCookie)) {
      const cookie = text.length <= COOKIE_BYTES && this.#open().setCookieSync(text, url, { ignoreError: true });
      if (!cookie) continue;
      const before = this.#cookies.get(nameOf(cookie))?.cookie.value;
      this.#keep(cookie);
      if (before !== this.#cookies.get(nameOf(cookie))?.cookie.value) this.#changed();
      this.#unsaved.set(nameOf(cookie), cookie);
    }
  }

  localStorage(origin: string): Items | undefined {
    return this.#storage[origin];
  }

  /** Replaces an origin's local storage. If the domain's would not fit, the largest items are left out. */
  keepLocalStorage(origin: string, items: Items): void {
    if (domainOf(hostOf(`${origin}/`)) !== this.domain) return;
    const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
    let room = STORAGE_BYTES - sizeOf({ ...this.#storage, [origin]: {} });
    const smallestFirst = Object.entries(items).sort((a, b) => sizeOf(a) - sizeOf(b));
    const kept = Object.fromEntries(
      smallestFirst.filter((item) => {
        room -= sizeOf(item);
        return room >= 0;
      }),
    );
    if (JSON.stringify(kept) === JSON.stringify(this.#storage[origin] ?? {})) return;
    this.#storage[origin] = kept;
    this.#unsaved.set(origin, kept);
    this.#changed();
  }

  /** Takes over what is stored, and keeps what this process has not saved yet. */
  load({ cookies, storage, changedAt = 0 }: SavedCookies): void {
    this.#jar = undefined;
    this.#cookies.clear();
    this.#bytes = 0;
    this.#storage = { ...storage };
    for (const json of JSON.parse(cookies)?.cookies ?? []) this.#keep(Cookie.fromJSON(json));
    for (const [name, value] of this.#unsaved) {
      if (value instanceof Cookie) this.#keep(value);
      else this.#storage[name] = value;
    }
    if (changedAt > this.changedAt) this.version++;
    this.changedAt = Math.max(this.changedAt, changedAt);
  }

  all(): Cookie[] {
    return Array.from(this.#cookies.values(), ({ cookie }) => cookie).filter((cookie) => cookie.TTL() > 0);
  }

  save(): SavedCookies {
    return { cookies: JSON.stringify({ cookies: this.all() }), storage: this.#storage, changedAt: this.changedAt };
  }

  /** `write` says whether it has stored them. */
  async saveWith(write: (saved: SavedCookies) => Promise<boolean>): Promise<boolean> {
    const unsaved = [...this.#unsaved];
    if (!(await write(this.save()))) return false;
    for (const [name, value] of unsaved) if (this.#unsaved.get(name) === value) this.#unsaved.delete(name);
    return true;
  }

  #open(): CookieJar {
    this.#jar ??= new CookieJar(new MemoryCookieStore(), JAR_OPTIONS);
    return this.#jar;
  }

  #changed(): void {
    this.version++;
    this.changedAt = Date.now();
  }

  /** The memory store acts at once, so its callbacks need not be waited for. */
  #keep(cookie: Cookie | undefined): void {
    if (!cookie) return;
    this.#drop(cookie);
    if (cookie.TTL() <= 0) return;
    const bytes = JSON.stringify(cookie).length;
    this.#open().store.putCookie(cookie, () => {});
    this.#cookies.set(nameOf(cookie), { cookie, bytes });
    this.#bytes += bytes;
    for (const oldest of this.#cookies.values()) {
      if (this.#bytes <= DOMAIN_BYTES) break;
      this.#drop(oldest.cookie);
    }
  }

  #drop(cookie: Cookie): void {
    this.#bytes -= this.#cookies.get(nameOf(cookie))?.bytes ?? 0;
    this.#cookies.delete(nameOf(cookie));
    this.#jar?.store.removeCookie(cookie.domain, cookie.path, cookie.key, () => {});
  }
}
