import type * as z from 'zod';
import type { Call } from './call.js';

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
