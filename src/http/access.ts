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
