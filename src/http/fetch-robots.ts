import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import type { RobotsFailure } from '../model/failure.js';
import { FetchError, toFailure } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
import { isServerTrouble } from '../policy/retries.js';
import type { Access } from './access.js';
import type { Requester } from './requester.js';

const NONE = { text: '' };
const limit = { bytes: LIMITS.robotsBytes, truncate: true };

/** By RFC 9309: a 4xx or too many redirects mean no rules, while a 5xx or no answer mean that nothing may be fetched. */
export async function fetchRobots(
  request: Requester,
  origin: string,
  access: Access,
): Promise<{ text: string } | RobotsFailure> {
  let url = `${origin}/robots.txt`;
  for (let hop = 0; hop <= LIMITS.robotsRedirects; hop++) {
    try {
      const { status, body, location, retryAfterMs } = await request({ url }, access, { limit });
      if (isServerTrouble(status)) {
        return { reason: 'robots-unreachable', message: `${url} answers HTTP ${status}`, retry: true, retryAfterMs };
      }
      if (status < 300) return { text: wholeLines(body) };
      if (!location?.startsWith('http')) return NONE;
      url = location;
    } catch (error) {
      if (!(error instanceof FetchError)) throw error;
      if (error.reason === 'private-address') return hop === 0 ? toFailure(error) : NONE;
      return { ...toFailure(error), message: `${error.message} (asking for ${url})` };
    }
  }
  return NONE;
}

/** Half a rule could allow more than the whole. */
function wholeLines(body: Buffer | undefined): string {
  const text = body ? legacyHookDecode(body, 'utf-8') : '';
  return body?.length === limit.bytes
    ? text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1)
    : text;
}
