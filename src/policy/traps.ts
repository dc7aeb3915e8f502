import type { Failure } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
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
