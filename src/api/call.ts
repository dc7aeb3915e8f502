// What the handlers of several routes need of a call.
import type { HonoRequest } from 'hono';
import type * as z from 'zod';
import { InputError, NotFoundError } from '../model/errors.js';
import { quote } from '../model/request.js';
import { StoreSource } from '../results/store-source.js';
import { readCrawl } from '../storage/crawls.js';
import type { CrawlRow } from '../storage/rows.js';
import type { Backend } from './backend.js';
import { isCrawlId } from './ids.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';
import { refuseIfBeingDeleted } from './removal.js';

export interface Call<Query = unknown> {
  backend: Backend;
  request: HonoRequest;
  query: Query;
}

/** An empty body is an empty object. Any content type will do, so that a plain `curl -d` works. */
export async function readBody(request: HonoRequest): Promise<Record<string, unknown>> {
  const text = await request.text();
  let body: unknown;
  try {
    body = JSON.parse(text.trim() || '{}');
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    throw new InputError('The body is not valid JSON');
  }
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body as Record<string, unknown>;
  throw new InputError('The body must be a JSON object, such as {"seeds": ["https://example.com/"]}');
}

/** The fields of a body that a schema names. Its errors have to read on from a field's name, as in `is needed`. */
export function parseFields<T>(schema: z.ZodType<T>, body: Record<string, unknown>): T {
  const { data, error } = schema.safeParse(body);
  if (data) return data;
  throw new InputError(
    error?.issues.map(({ path, message }) => `${String(path[0] ?? '')} ${message}`.trim()).join('\n'),
  );
}

/** The crawl that the path names. No key or blob name is made of an id that has not passed here. */
export async function crawlOf({ backend, request }: Call): Promise<CrawlRow> {
  const id = request.param('id') ?? '';
  if (!isCrawlId(id)) throw new NotFoundError(`There is no crawl ${quote(id)}`);
  return (await readCrawl(backend.table, id)).value;
}

export async function sourceOf(call: Call): Promise<StoreSource> {
  const crawl = await crawlOf(call);
  refuseIfBeingDeleted(crawl);
  return new StoreSource(call.backend, crawl.id);
}

/**
 * Runs work that may have to read the whole crawl, for as long as the caller waits. On a stack, it is refused with
 * the `advice` shortly before API Gateway would cut the call off.
 */
export async function withinCall<T>(
  { backend, request }: Call,
  advice: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const signal = backend.links ? AbortSignal.timeout(API_LIMITS.stackWorkMs) : request.raw.signal;
  try {
    return await work(signal);
  } catch (error) {
    throw signal.aborted ? new Refusal(422, `The crawl is too large for one call. ${advice}`) : error;
  }
}
