import { closest } from 'fastest-levenshtein';
import type { HonoRequest } from 'hono';
import * as z from 'zod';
import { InputError, NotFoundError } from '../model/errors.js';
import { quote } from '../model/request.js';
import { readCrawl } from '../storage/crawls.js';
import type { CrawlRow } from '../storage/rows.js';
import type { Backend } from './backend.js';
import { isCrawlId } from './ids.js';

export interface Call<Query = unknown> {
  backend: Backend;
  request: HonoRequest;
  query: Query;
}

/** The router and the OpenAPI document are both made from these. */
export interface Route<Query extends z.ZodObject = z.ZodObject> {
  name: string;
  method: 'get' | 'post' | 'delete';
  /** With `{id}` for a crawl. */
  path: string;
  summary: string;
  query?: Query;
  /** Request headers, with what each is for. */
  headers?: Record<string, string>;
  body?: z.ZodType;
  /** @default 200 */
  status?: 201 | 202;
  /** Without it, the reply is bytes. */
  reply?: z.ZodType;
  /** Returns the value to answer with as JSON, or a whole response. */
  handle(call: Call<z.output<Query>>): Promise<object>;
}

/** Only ties a handler's query to its schema. */
export const route = <Query extends z.ZodObject>(definition: Route<Query>): Route => definition;

export function limitParameter(most: number, preset: number): z.ZodType<number> {
  const error = `must be a whole number from 1 to ${most}`;
  return z.coerce.number({ error }).int({ error }).min(1, { error }).max(most, { error }).default(preset);
}

export function choiceParameter<const T extends readonly string[]>(choices: T): z.ZodOptional<z.ZodType<T[number]>> {
  return z.enum(choices, { error: `must be one of ${choices.join(', ')}` }).optional();
}

/** A misspelt filter is refused, since ignoring it would give a wrong list that looks right. */
export function parseQuery({ query = z.object({}) }: Route, request: HonoRequest): Record<string, unknown> {
  const known = Object.keys(query.shape);
  const given = Object.entries(request.queries()).map(([name, values]) => {
    if (!known.includes(name)) {
      const hint = known.length > 0 ? ` Did you mean ${closest(name.slice(0, 50), known)}?` : '';
      throw new InputError(`There is no parameter ${quote(name)}.${hint}`);
    }
    const isList = query.shape[name] instanceof z.ZodOptional && query.shape[name].unwrap() instanceof z.ZodArray;
    if (!isList && values.length > 1) throw new InputError(`The parameter ${name} is given more than once`);
    return [name, isList ? values : values[0]];
  });
  const { data, error } = query.safeParse(Object.fromEntries(given));
  if (data) return data;
  throw new InputError(
    error.issues.map(({ path, message }) => `The parameter ${String(path[0])} ${message}`).join('\n'),
  );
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

/** The crawl that the path names. No key or blob name is made of an id that has not passed here. */
export async function crawlOf({ backend, request }: Call): Promise<CrawlRow> {
  const id = request.param('id') ?? '';
  if (!isCrawlId(id)) throw new NotFoundError(`There is no crawl ${quote(id)}`);
  return (await readCrawl(backend.table, id)).value;
}
