import type { SeedOrigin } from '../model/seeds.js';
import type { Share } from './budget.js';
import type { Cookies } from './cookies.js';

/** What a request may use. */
export interface Access {
  signal: AbortSignal;
  /** The seeds on the request's host. The user's headers, and trust in private addresses, go by them. */
  seeds: SeedOrigin[];
  cookies: Cookies;
  share: Share;
}

/** The access of a crawl's own request, which may cause others. */
export interface PoliteAccess extends Access {
  /**
   * For a request that this one causes, such as a rendered page's script: waits until the URL's host may be asked, and
   * calls `send` with that host's access. It gives `undefined` if robots.txt forbids the URL. `isThirdParty`
   * says that the URL is of another domain, which other lanes may be asking too.
   */
  politely<T extends object>(
    url: string,
    signal: AbortSignal,
    send: (access: PoliteAccess) => Promise<T>,
    options?: { ignoreRobots?: boolean; isThirdParty?: boolean },
  ): Promise<T | undefined>;
}
