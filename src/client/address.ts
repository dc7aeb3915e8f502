import { InputError } from '../model/errors.js';
import { quote } from '../model/request.js';

/** LocalStack's names resolve to loopback. */
const LOOPBACK = /^(?:127(?:\.\d+){3}|\[::1\]|(?:.+\.)?localhost(?:\.localstack\.cloud)?)$/;

export const isLoopback = ({ hostname }: URL): boolean => LOOPBACK.test(hostname);

/** The URL of an API, ending in a slash, so that routes resolve below a stack's stage. */
export function toApiUrl(text: string): URL {
  const url = /^https?:\/\//i.test(text.trim()) ? URL.parse(text) : null;
  if (!url || url.username || url.password || url.search || url.hash) {
    throw new InputError(
      `${quote(text)} is not the URL of an API. Give the one that cdk deploy or ripplecrawl serve printed.`,
    );
  }
  if (url.protocol === 'http:' && !isLoopback(url)) {
    throw new InputError(`The API at ${url.host} is not on this machine, so its URL must begin with https://`);
  }
  url.pathname = url.pathname.replace(/\/?$/, '/');
  return url;
}
