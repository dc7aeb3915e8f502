import { hash } from 'node:crypto';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { InputError, messageOf } from './errors.js';
import { LIMITS } from './limits.js';
import { hostOf, normalizeUrl, routeOf } from './url.js';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

export interface CrawlRequest {
  url: string;
  /** Requests with one key are fetched once. @default the URL, with the method and body unless it is a GET */
  key?: string;
  /** Picks the handler. */
  type?: string;
  /** Handed to the handler, and kept in the record. */
  meta?: Record<string, Json | undefined>;
  /** @default 'GET', or 'POST' with a body */
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

export type RequestInput = string | CrawlRequest;

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];
const TEXT_FIELDS = ['url', 'key', 'type', 'method', 'body'] as const;
const FIELDS: string[] = [...TEXT_FIELDS, 'meta', 'headers'];

/** 128 bits, in hex. */
export const digest = (text: string): string => hash('sha256', text).slice(0, 32);

export const keyOf = (request: CrawlRequest): string => request.key ?? request.url;

/** Of a request that is not a GET. */
export const defaultKey = (url: string, method: string, body = ''): string => `${method} ${url} ${digest(body)}`;

export const idOf = (request: CrawlRequest): string => digest(keyOf(request));

/** The request alone, out of a row that holds more. */
export function requestOf({ url, key, type, meta, method, headers, body }: CrawlRequest): CrawlRequest {
  return { url, key, type, meta, method, headers, body };
}

export const isTooLong = (url: string): boolean =>
  url.length > LIMITS.urlLength || hostOf(url).length > LIMITS.hostLength;

/** Checks a user's request, and gives it its absolute URL and its key. */
export function toRequest(input: RequestInput, base?: string): CrawlRequest {
  const given = typeof input === 'string' ? { url: input } : input;
  checkShape(given);
  const bare = normalizeUrl(given.url, base);
  if (!bare) {
    const advice = given.url.includes('@') ? '. In a password, write / as %2F, ? as %3F and # as %23' : '';
    throw new InputError(`${quote(given.url)} is not an http or https URL${advice}`);
  }
  const url = bare + routeOf(given.url);
  if (isTooLong(url)) throw new InputError(`${quote(url)} is longer than ${LIMITS.urlLength} characters`);
  if (typeof input === 'string') return { url };

  const method = given.method?.toUpperCase() ?? (given.body === undefined ? 'GET' : 'POST');
  if (!METHODS.includes(method)) throw new InputError(`The method ${quote(method)} is none of ${METHODS.join(', ')}`);
  if (given.body !== undefined && (method === 'GET' || method === 'HEAD')) {
    throw new InputError(`A ${method} request cannot have a body`);
  }
  const request = { ...given, url, method: undefined, headers: given.headers && toHeaders(given.headers) };
  const keyed =
    method === 'GET' ? request : { ...request, method, key: given.key ?? defaultKey(bare, method, given.body) };
  return JSON.parse(toJson(keyed, 'A request', LIMITS.requestBytes));
}

function checkShape(given: CrawlRequest): void {
  if (typeof given?.url !== 'string') throw new InputError('A request is a URL, or an object with a "url"');
  const unknown = Object.keys(given).find((field) => !FIELDS.includes(field));
  if (unknown) throw new InputError(`A request has no field ${quote(unknown)}; it has ${FIELDS.join(', ')}`);
  const wrong = TEXT_FIELDS.find((field) => given[field] !== undefined && typeof given[field] !== 'string');
  if (wrong) throw new InputError(`A request's "${wrong}" must be a string`);
}

/** Lowers the names. An error never repeats a value, which may be a secret. */
export function toHeaders(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => {
      try {
        validateHeaderName(name);
        validateHeaderValue(name, value);
      } catch {
        throw new InputError(`The header ${quote(name)} has a name or a value that HTTP does not allow`);
      }
      return [name.toLowerCase(), String(value)];
    }),
  );
}

/** Like `JSON.stringify`, but refuses what that would silently drop or change. */
export function toJson(value: unknown, what: string, maxBytes: number): string {
  let json: string | undefined;
  try {
    json = JSON.stringify(value, (_, part: unknown) => {
      if (typeof part === 'function' || typeof part === 'symbol') throw new Error(`it holds a ${typeof part}`);
      if (typeof part === 'number' && !Number.isFinite(part)) throw new Error(`it holds ${part}`);
      if (part instanceof Map || part instanceof Set || part instanceof Promise || part instanceof RegExp) {
        throw new Error(`it holds a ${part.constructor.name}`);
      }
      return part;
    });
  } catch (error) {
    throw new InputError(`${what} is not JSON: ${messageOf(error).split('\n')[0]}`);
  }
  if (json === undefined) throw new InputError(`${what} is not JSON: it is undefined`);
  if (Buffer.byteLength(json) > maxBytes) throw new InputError(`${what} is larger than ${maxBytes} bytes of JSON`);
  return json;
}

/** For messages: short, on one line, and without a URL's credentials. */
export function quote(text: string): string {
  // A password may hold any character, so all from the user's name to the last `@` goes.
  const safe = text.replace(/^(\s*[a-z]+:[/\\]+)?(?:[^/:]*:(?!\/\/).*|[^/\s]*)@/is, '$1');
  return JSON.stringify(safe.length > 200 ? `${safe.slice(0, 200)}…` : safe);
}
