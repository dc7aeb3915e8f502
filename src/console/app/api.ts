// Calls the HTTP API of the server that gave out this page. Paths are relative, so a proxy may serve it below any path.

export type Query = Record<string, string | undefined>;

export class ApiError extends Error {
  constructor(
    message: string,
    /** Absent if there was no answer. */
    readonly status?: number,
  ) {
    super(message);
  }

  /** Another attempt may do better. */
  get mayPass(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

/** It is not kept in a cookie, which every other server on this host would be sent too. */
const TOKEN_KEY = 'ripplecrawl-token';

/** Is dispatched on `window` when the server asks for a token. */
export const NEEDS_TOKEN = 'ripplecrawl-needs-token';

export const keepToken = (token: string): void => localStorage.setItem(TOKEN_KEY, token);

export const hasToken = (): boolean => localStorage.getItem(TOKEN_KEY) !== null;

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return pairs.length > 0 ? `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(pairs)}` : path;
}

export const crawlPath = (id: string, rest = ''): string => `crawls/${encodeURIComponent(id)}${rest}`;

/** Names one record. Requests that share a URL have keys of their own. */
export const pageQuery = (url: string, key?: string): Query => (key ? { key } : { url });

export async function call<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const token = localStorage.getItem(TOKEN_KEY);
  let response: Response;
  let reply: T & { detail?: string };
  try {
    response = await fetch(path, {
      method,
      body: body && JSON.stringify(body),
      headers: token ? { authorization: `Bearer ${token}` } : {},
      signal,
    });
    reply = await response.json();
  } catch {
    throw new ApiError('The server does not answer.');
  }
  if (response.ok) return reply;
  if (response.status === 401) dispatchEvent(new Event(NEEDS_TOKEN));
  throw new ApiError(reply.detail ?? `The server answered ${response.status}.`, response.status);
}

/** A browser streams only a plain link to disk, and a link carries no token. So the server lends one for the path. */
export async function download(path: string): Promise<void> {
  const { href } = await call<{ href: string }>('POST', 'console/tickets', { path });
  Object.assign(document.createElement('a'), { href, download: '' }).click();
}
