import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import type { Reply } from '../model/reply.js';
import type { CrawlRequest } from '../model/request.js';
import { isTooLong } from '../model/request.js';
import { normalizeUrl } from '../model/url.js';

/** The parts that are used of the DevTools protocol's `Fetch.requestPaused`. */
export interface Paused {
  requestId: string;
  frameId: string;
  resourceType: string;
  request: {
    url: string;
    urlFragment?: string;
    method: string;
    headers: Record<string, string>;
    postDataEntries?: { bytes?: string }[];
  };
}

interface Fulfilment {
  responseCode: number;
  responsePhrase: string;
  responseHeaders: { name: string; value: string }[];
  body: string;
}

/** The crawl sends its own. */
const OWN_HEADERS = /^(user-agent|accept-encoding|sec-ch-ua.*)$/;

/** The body is whole and decoded by now, and is not to be saved as a download. */
const TRANSPORT_HEADERS = /^(content-(encoding|length|disposition)|transfer-encoding|location|:.*)$/;

/** `undefined` if the crawl cannot send it, as with a body that is not text. */
export function fromBrowser({ request }: Paused): { request: CrawlRequest; cookie?: string } | undefined {
  const url = normalizeUrl(request.url);
  const parts = request.postDataEntries?.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'));
  const body = parts && Buffer.concat(parts);
  if (!url || isTooLong(url) || (body && !isUtf8(body))) return undefined;
  const named = Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  const { cookie, ...headers } = Object.fromEntries(named.filter(([name]) => !OWN_HEADERS.test(name)));
  return { request: { url, method: request.method, headers, body: body?.toString() }, cookie };
}

export function toBrowser({ status, headers, body, location }: Reply): Fulfilment {
  const kept = Object.entries(headers).filter(([name]) => !TRANSPORT_HEADERS.test(name));
  const responseHeaders = [...kept, ['location', location] as const].flatMap(([name, values = []]) =>
    [values].flat().map((value) => ({ name, value })),
  );
  const responsePhrase = STATUS_CODES[status] ?? 'Unknown';
  return { responseCode: status, responsePhrase, responseHeaders, body: body?.toString('base64') ?? '' };
}
