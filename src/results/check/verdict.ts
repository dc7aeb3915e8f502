import type { Entry } from '../source.js';
import type { FaultKind } from './faults.js';

/** `unverified`: the crawl came away with no answer that says whether a visitor would get the URL. */
export type Verdict = 'ok' | 'broken' | 'unverified';

/** A visitor meets these too. The other failures are the crawler's own troubles. */
const BROKEN = new Set(['http-status', 'dns', 'connection', 'timeout', 'tls', 'protocol', 'encoding', 'redirect-loop']);

/** Sites tell programs to go away with 429, and with statuses that HTTP does not have, such as 999. */
const turnsProgramsAway = (status = 0): boolean => status === 429 || status >= 600;

export function verdictOn({ result }: Entry): Verdict {
  if (!result || result.state === 'pending') return 'unverified';
  const { state, status, reason = '' } = result;
  if (state === 'failed') return BROKEN.has(reason) && !turnsProgramsAway(status) ? 'broken' : 'unverified';
  return status === undefined ? 'unverified' : 'ok';
}

export const kindOf = ({ request: { role } }: Entry): Exclude<FaultKind, 'anchor'> =>
  role === 'asset' || role === 'external' ? role : 'page';
