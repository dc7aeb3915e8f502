import type { BrowserContext, Cookie as BrowserCookie } from 'playwright-core';
import { Cookie } from 'tough-cookie';
import { Cookies } from '../http/cookies.js';

/** Gives a new context the crawl's cookies. Returns the function that takes back what the page did to them. */
export async function lendCookies(jar: Cookies, context: BrowserContext): Promise<() => Promise<void>> {
  const saved: object[] = JSON.parse(jar.save().cookies ?? '{}').cookies ?? [];
  const live = saved.flatMap((one) => Cookie.fromJSON(one) ?? []).filter((cookie) => cookie.TTL() > 0);
  await Promise.allSettled(
    live.map(({ key, value, domain, hostOnly, path, secure, httpOnly }) =>
      // One at a time, since Chromium refuses a whole list for one cookie that it does not like.
      context.addCookies([
        { name: key, value, domain: `${hostOnly ? '' : '.'}${domain}`, path: path ?? '/', secure, httpOnly },
      ]),
    ),
  );
  let lent = await context.cookies();
  return async () => {
    const now = await context.cookies();
    const [before, after] = [new Set(lent.map(stateOf)), new Set(now.map(stateOf))];
    for (const cookie of lent) if (!after.has(stateOf(cookie))) store(jar, { ...cookie, expires: 0 });
    for (const cookie of now) if (!before.has(stateOf(cookie))) store(jar, cookie);
    lent = now;
  };
}

const stateOf = ({ domain, path, name, value }: BrowserCookie): string => `${domain}${path} ${name}=${value}`;

function store(jar: Cookies, { name, value, domain, path, expires, secure, httpOnly }: BrowserCookie): void {
  const host = domain.replace(/^\./, '');
  const cookie = new Cookie({ key: name, value, path, secure, httpOnly, domain: host === domain ? null : host });
  if (expires >= 0) cookie.expires = new Date(expires * 1000);
  jar.store(`https://${host}/`, cookie.toString());
}

/** For one request of a page. The browser picks its cookies: it knows those of scripts, and the rules for other sites. */
export class PickedCookies extends Cookies {
  constructor(
    private readonly jar: Cookies,
    private readonly picked: { url: string; header?: string },
  ) {
    super(jar.domain);
  }

  override header(url: string): string | undefined {
    return url === this.picked.url ? this.picked.header : this.jar.header(url);
  }

  override store(url: string, setCookie: string | string[] | undefined): void {
    this.jar.store(url, setCookie);
  }
}
