import { LIMITS } from './limits.js';
import type { HeaderMap, Reply } from './reply.js';
import { normalizeUrl } from './url.js';

const REDIRECTS = [301, 302, 303, 307, 308];

/** Of a header that stands more than once, the last. */
export function headerOf(headers: HeaderMap, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.at(-1) : value;
}

export const valuesOf = (header: HeaderMap[string] = []): string[] => (Array.isArray(header) ? header : [header]);

export const joinedHeader = (headers: HeaderMap, name: string): string => valuesOf(headers[name]).join(', ');

/** Adds what the status and headers say of where and when to ask next. */
export function toReply(url: string, status: number, headers: HeaderMap, body: Buffer | undefined): Reply {
  const location = REDIRECTS.includes(status) ? locationOf(url, headers) : undefined;
  const retryAfterMs = status === 429 || status === 503 ? retryAfterOf(headers) : undefined;
  return { status, headers, body, location, retryAfterMs };
}

function locationOf(url: string, headers: HeaderMap): string | undefined {
  // Header bytes arrive as latin1. A browser keeps them as they are, so each is escaped by itself.
  const location = valuesOf(headers.location)[0]?.replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  if (location === undefined) return undefined;
  return (normalizeUrl(location, url) ?? URL.parse(location, url)?.href)?.slice(0, LIMITS.urlLength + 1);
}

function retryAfterOf(headers: HeaderMap): number | undefined {
  const value = headerOf(headers, 'retry-after')?.trim() ?? '';
  if (/^\d+(\.\d+)?$/.test(value)) return Math.min(Number(value) * 1000, Number.MAX_SAFE_INTEGER);
  // A date is by the server's clock, which may differ from ours.
  const ms = Date.parse(value) - (Date.parse(headerOf(headers, 'date') ?? '') || Date.now());
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
