import { InputError } from '../model/errors.js';
import { quote } from '../model/request.js';

export const TOKEN_HINT = 'For ripplecrawl serve, set RIPPLECRAWL_TOKEN.';

/** LocalStack's names resolve to loopback. */
const LOOPBACK = /^(?:127(?:\.\d+){3}|\[::1\]|(?:.+\.)?localhost(?:\.localstack\.cloud)?)$/;

export const isLoopback = ({ hostname }: URL): boolean => LOOPBACK.test(hostname);

/** The token for a `serve` that asks for one. A stack takes signatures, and is never sent it. */
export function tokenFor({ hostname }: URL): string | undefined {
  return hostname.includes('.execute-api.') ? undefined : process.env.RIPPLECRAWL_TOKEN?.trim() || undefined;
}

/** The URL of an API, ending in a slash, so that routes resolve below a stack's stage. */
export function toApiUrl(text: string): URL {
  const url = /^https?:\/\//i.test(text.trim()) ? URL.parse(text) : null;
  if (!url || url.username || url.password || url.search || url.hash) {
    throw new InputError(
      `${quote(text)} is not the URL of an API. Give the one that cdk deploy or ripplecrawl serve printed.`,
    );
  }
  if (url.protocol === 'http:' && !isLoopback(url) && !tokenFor(url)) {
    throw new InputError(
      `The API at ${url.host} is not on this machine, so its URL must begin with https://. ${TOKEN_HINT}`,
    );
  }
  url.pathname = url.pathname.replace(/\/?$/, '/');
  return url;
}
