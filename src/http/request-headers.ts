import { ACCEPT_ENCODING } from './body.js';

/** Some sites refuse a request that lacks one of these. */
export const DEFAULT_HEADERS = {
  accept: 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8',
  'accept-encoding': ACCEPT_ENCODING,
  'accept-language': 'en-US,en;q=0.9',
};

/** They belong to one connection, and come along when headers are copied from a browser. HTTP/2 forbids most. */
const NEVER_GIVEN = /^(connection|keep-alive|proxy-connection|te|transfer-encoding|upgrade|expect|content-length)$/;

export const withoutHopHeaders = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NEVER_GIVEN.test(name)));

/** Joins `Cookie` headers. A cookie replaces those of its name in the headers before its own. */
export function mergeCookies(...headers: (string | undefined)[]): string {
  const nameOf = (cookie: string): string | undefined => cookie.split('=', 1)[0]?.trim();
  let merged: string[] = [];
  for (const header of headers) {
    if (!header) continue;
    const cookies = header.split(/;\s*/).filter(Boolean);
    const names = new Set(cookies.map(nameOf));
    merged = [...merged.filter((cookie) => !names.has(nameOf(cookie))), ...cookies];
  }
  return merged.join('; ');
}
