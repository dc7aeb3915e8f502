import * as z from 'zod';
import { CHANGES, recordSchema as recordFields, STATES, structuredSchema } from '../model/record.js';
import { FAULT_KINDS } from '../results/check/faults.js';

// These describe replies, for the OpenAPI document. A reply may gain fields.

export const CRAWL_STATES = ['running', 'finished', 'stopped', 'failed'] as const;

const text = z.string();
const count = z.int();
const time = z.iso.datetime();
const counts = z.record(text, z.number());
const anyObject = z.looseObject({});

export const nextSchema = text.describe('The cursor for more. The list is at its end only when this is absent.');

export const requestSchema = z
  .strictObject({
    key: text.describe('Requests with one key are fetched once'),
    type: text.describe("Picks the crawler module's handler"),
    meta: anyObject.describe('Handed to the handler, and kept in the record'),
    method: text,
    headers: z.record(text, text),
    body: text,
  })
  .partial()
  .extend({ url: text });

/** As much of a status as a list of crawls has. */
export const briefSchema = z.looseObject({
  id: text,
  state: z.enum(CRAWL_STATES),
  reason: text
    .describe(
      'Why it ended: complete, max-pages, requested, ceiling, max-duration, unreachable, blocked, logged-out, handler, killed, error or deleting',
    )
    .optional(),
  seeds: z.array(text).describe('The first few'),
  seedCount: count,
  labels: z.record(text, text),
  createdAt: time,
  endedAt: time.optional(),
  counts: z.record(z.enum(STATES), count).describe('Records, by state'),
  stopping: z.literal(true).describe('It has been asked to stop, and is committing what it has').optional(),
  depth: count.describe('The open level'),
  since: text.describe('The earlier crawl that this one consults').optional(),
  changes: z.record(z.enum(CHANGES), count).describe('With since: pages, by how they compare').optional(),
  waits: z
    .array(z.looseObject({ host: text, reason: text, message: text, since: time, givenUp: z.literal(true).optional() }))
    .describe('Hosts that the crawl is waiting for, or has given up waiting for'),
});

export type Brief = z.infer<typeof briefSchema>;

export const statusSchema = briefSchema.extend({
  message: text.optional(),
  durationMs: count.describe('Of the latest run'),
  totalDurationMs: count.describe('Of all runs together'),
  items: count.describe('What handlers emitted'),
  shells: count.describe('Pages that were not rendered, and whose HTML is only a shell for scripts'),
  incomplete: count.describe('Rendered pages that lack some of what they would show. Their records say why.'),
  errors: z
    .array(z.looseObject({ message: text, url: text, pages: count }))
    .describe("Pages on which the user's code failed in the same way, the most frequent first"),
  moduleChanged: z.literal(true).describe('A resume came with another crawler module').optional(),
  requests: count,
  bytes: count.describe('Of bodies, decompressed'),
  reasons: counts.describe('Failed and skipped records, by reason'),
  leftOut: counts.describe('Links that have no record, by reason'),
  levels: z.array(z.looseObject({ depth: count, pages: count, durationMs: z.number() })),
  hostCount: count,
  hosts: z.array(z.looseObject({ host: text })).describe('The busiest, each with its counts'),
  barrenSeeds: z.array(z.looseObject({ seed: text, why: text })).describe('The first of the seeds that gave no page'),
  usage: counts.describe('Billable units on AWS'),
  estimatedCostUsd: z.number().describe('On AWS: of the usage, at list prices').optional(),
  options: anyObject.describe('Without secrets'),
});

export const recordSchema = recordFields.loose();

const fault = text.describe('Why the content could not be converted, or not all of it').optional();

/** A record with the fields that `with` asks for. */
export const filledRecordSchema = recordSchema.extend({
  links: z.array(text).optional(),
  headers: z.record(text, z.union([text, z.array(text)])).optional(),
  html: text.optional(),
  text: text.describe('All visible text').optional(),
  markdown: text.describe('The main content').optional(),
  structured: structuredSchema.optional(),
  fault,
});

export const pageSchema = filledRecordSchema.extend({
  links: z.array(text),
  body: text.describe('Absent if none was stored, or if `with` is given').optional(),
  bodyEncoding: z.enum(['text', 'base64']).describe('Text is decoded from the charset of the page').optional(),
});

export const explanationSchema = z.looseObject({
  url: text,
  record: recordSchema.describe('Absent if the crawl did not take the URL in').optional(),
  chain: z.array(recordSchema).describe('From a seed to the URL, or else to the nearest page that names it'),
  attempts: z.array(anyObject),
  reason: text.describe('Why it is not among the fetched pages').optional(),
  message: text.optional(),
});

export const changeSchema = z.looseObject({
  url: text,
  key: text.optional(),
  change: z.enum(CHANGES),
  title: text.optional(),
  diff: text.describe('A unified diff of the Markdown').optional(),
  fields: z
    .array(z.looseObject({ path: text, before: z.unknown().optional(), after: z.unknown().optional() }))
    .describe('The title and the fields of emitted data, where they differ')
    .optional(),
  fault,
});

const hopsSchema = z.array(z.object({ url: text, status: count.optional() }));

const faultSchema = z.object({
  url: text,
  kind: z.enum(FAULT_KINDS),
  status: count.optional(),
  reason: text,
  message: text,
  pageCount: count,
  from: z.array(z.object({ page: text, href: text, text, written: text.optional(), via: hopsSchema.optional() })),
});

const noticesSchema = z.array(
  z.object({ cause: text, text, details: z.array(text).optional(), command: text.optional() }),
);

export const checkSchema = z.object({
  faults: z.array(faultSchema),
  faultCount: count,
  redirects: z.array(z.object({ hops: hopsSchema, end: z.enum(['ok', 'broken', 'loop', 'unseen']) })),
  checked: z.record(z.enum(FAULT_KINDS), count),
  gaps: noticesSchema,
  notes: noticesSchema,
});

export const inspectionSchema = z.looseObject({
  record: recordSchema.describe('Of the page at the end of any redirects. It is failed if the handler threw.'),
  data: z.array(z.unknown()),
  enqueued: z.array(requestSchema),
  matches: z.array(z.object({ text, html: text })),
  links: z.array(text),
  markdown: text,
  structured: structuredSchema,
  isShell: z.boolean(),
});

export const problemSchema = z.looseObject({ type: text, title: text, status: count, detail: text });
