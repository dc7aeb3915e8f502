import { unescape as percentDecode } from 'node:querystring';
import { InputError } from './errors.js';
import { type CrawlRequest, quote, type RequestInput, toRequest } from './request.js';

export interface Seed {
  request: CrawlRequest;
  /** Fetch it even if it is known. */
  force?: true;
  /** From `user:password@`, which the request's URL no longer has. */
  authorization?: string;
}

export type Seeds = Iterable<Seed> | AsyncIterable<Seed>;

/** A dotted name, an address or localhost, and then perhaps a port and a path. */
const BARE_HOST = /^(?:[^\s/:@?#.]+(?:\.[^\s/:@?#.]+)+\.?|localhost|\[[\da-f:.]+\])(?::\d+)?(?:[/?#]|$)/i;

/** A bare `example.com` means https. */
export function toSeed(input: RequestInput, force = false): Seed {
  const given = typeof input === 'string' ? input : input?.url;
  if (typeof given !== 'string') throw new InputError('A seed is a URL, or an object with a "url"');
  const text = given.trim();
  const url = BARE_HOST.test(text) ? `https://${text}` : text;
  if (!/^https?:\/\//i.test(url))
    throw new InputError(`${quote(text)} is not a whole http or https URL, such as https://example.com/`);
  const seed: Seed = { request: toRequest(typeof input === 'string' ? url : { ...input, url }) };
  if (force) seed.force = true;
  const authorization = url.includes('@') && authorizationOf(new URL(url));
  if (authorization) seed.authorization = authorization;
  return seed;
}

/** The value of an `Authorization` header for a URL's `user:password@`. */
export function authorizationOf({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(`${percentDecode(username)}:${percentDecode(password)}`).toString('base64')}`;
}

/** The origin of a seed as it was given. */
export interface SeedOrigin {
  origin: string;
  /** From the seed's `user:password@`. */
  authorization?: string;
  /** The crawl's headers were inherited from an earlier crawl, which did not have this origin as a seed. */
  withoutHeaders?: true;
}
