import * as z from 'zod';
import type { State } from './queued-url.js';
import type { Json } from './request.js';

export const STATES = ['fetched', 'redirected', 'failed', 'skipped', 'pending'] as const satisfies State[];
export const CHANGES = ['added', 'changed', 'unchanged', 'removed', 'unknown'] as const;

/** How a page compares with the earlier crawl. */
export type Change = (typeof CHANGES)[number];

const text = z.string();
const json = z.unknown() as z.ZodType<Json>;

/** Every field of a record, once. Its type, the columns of CSV and Parquet, and the OpenAPI document come from here. */
export const recordSchema = z.object({
  url: text,
  state: z.enum(STATES),
  depth: z.int().describe('The shortest link distance from a seed'),
  parent: text.describe('The page before it on that path').optional(),
  seed: text.describe('Where that path starts'),
  attempts: z.int(),
  status: z.int().optional(),
  contentType: text.optional(),
  fetchedAt: z.iso.datetime().optional(),
  durationMs: z.number().optional(),
  bytes: z.int().optional(),
  bodyHash: text.optional(),
  location: text.describe('Of a redirect: absolute').optional(),
  title: text.optional(),
  description: text.optional(),
  canonical: text.optional(),
  noindex: z.boolean().optional(),
  reason: text.describe('Why it failed or was skipped: a stable word, such as http-status or robots').optional(),
  message: text.optional(),
  external: z.literal(true).describe('An out-of-scope link that was only checked').optional(),
  key: text.optional(),
  type: text.optional(),
  method: text.optional(),
  meta: z.record(text, json.optional()).optional(),
  data: z.array(json).describe('What handlers emitted').optional(),
  host: text.describe("With the port, unless that is the scheme's default"),
  asset: z.literal(true).describe('A style sheet, script, image or the like that was only checked').optional(),
  change: z.enum(CHANGES).describe('How it compares with the earlier crawl, if there is one').optional(),
  incomplete: text.describe('Why a rendered page lacks some of what it would show').optional(),
});

/** What a crawl holds on one URL. */
export interface PageRecord extends z.infer<typeof recordSchema> {}

export const structuredSchema = z.object({
  jsonLd: z.array(z.record(text, json.optional())).describe('The items of all blocks, lists and graphs, in one list'),
  openGraph: z.record(text, text).describe('The first value of each property, without og: in its name'),
  microdata: z.array(z.record(text, json.optional())).describe('The outermost items, in the shape of JSON-LD'),
});

/** What a page says of itself to machines. */
export interface Structured extends z.infer<typeof structuredSchema> {}
