import type { Failure } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
import type { Provenance } from '../model/queued-url.js';
import type { Onward } from '../model/reading.js';
import { isTooLong } from '../model/request.js';
import { pathOf } from '../model/url.js';

export const TOO_LONG: Failure = {
  reason: 'too-long',
  message: `The URL is longer than ${LIMITS.urlLength} characters`,
};
const TOO_NESTED: Failure = { reason: 'too-nested', message: `The path has over ${LIMITS.pathSegments} segments` };
const TRAP: Failure = { reason: 'trap', message: `The path repeats itself ${LIMITS.pathRepeats} times in a row` };

/** Signs of a site that makes up URLs without end. */
export function trapIn(url: string): Failure | undefined {
  if (isTooLong(url)) return TOO_LONG;
  const segments = pathOf(url).split('/').slice(1);
  if (segments.length > LIMITS.pathSegments) return TOO_NESTED;
  return repeatsItself(segments) ? TRAP : undefined;
}

function repeatsItself(segments: string[]): boolean {
  for (let period = 1; period * LIMITS.pathRepeats <= segments.length; period++) {
    let matched = 0;
    for (let i = period; i < segments.length; i++) {
      matched = segments[i] === segments[i - period] ? matched + 1 : 0;
      if (matched === period * (LIMITS.pathRepeats - 1)) return true;
    }
  }
  return false;
}

// A site that answers every path with one page makes up new URLs out of that page's relative links, without end. So
// a link into a deeper folder remembers its page's body. The links of the third such body in a row are left out:
// those that are not relative have been followed from the first.

const COPIES_IN_A_TRAP = 3;
const HASH_DIGITS = 8;
const COPY: Failure = { reason: 'trap', message: 'Its page is the same as the two above it, so the site has no end' };

/** The `ancestry` for those of a page's links that lead into a deeper folder. */
export function ancestryBelow({ bodyHash }: Onward, { ancestry }: Provenance): string | undefined {
  const body = bodyHash?.slice(-HASH_DIGITS);
  return body && body + (ancestry?.startsWith(body) ? Number(ancestry.slice(HASH_DIGITS)) + 1 : 1);
}

export const repeatTrap = (page: Onward, from: Provenance): Failure | undefined =>
  Number(ancestryBelow(page, from)?.slice(HASH_DIGITS)) >= COPIES_IN_A_TRAP ? COPY : undefined;

export const folderDepthOf = (url: string): number => pathOf(url).split('/').length;
