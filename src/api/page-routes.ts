import * as z from 'zod';
import { InputError, NotFoundError } from '../model/errors.js';
import { type PageRecord, STATES } from '../model/record.js';
import { idOf, quote } from '../model/request.js';
import { toSeed } from '../model/seeds.js';
import { toRecord } from '../results/record.js';
import type { StoreSource } from '../results/store-source.js';
import { type StoredPage, toStoredPage } from '../results/stored-page.js';
import type { Clock } from '../storage/ports.js';
import { API_LIMITS } from './limits.js';
import { choiceParameter, limitParameter, type Route, route } from './route.js';
import { nextSchema, pageSchema, recordSchema } from './schemas.js';
import { sourceOf } from './source-routes.js';

const TEXT_TYPE = /^text\/|[/+](?:json|xml|javascript)\s*(?:;|$)/i;

/** A cursor is the id of the last record that was given from a batch, a tilde, and the cursor of that batch. */
const CURSOR = /^([\da-f]*)~(.+)$/;

const pagesQuery = z.object({
  state: choiceParameter(STATES),
  limit: limitParameter(1000, 100),
  cursor: z.string().regex(CURSOR, { error: 'is not one that this list gave out' }).optional(),
});

async function listPages(
  source: StoreSource,
  clock: Clock,
  { state, limit, cursor }: z.output<typeof pagesQuery>,
): Promise<{ pages: PageRecord[]; next?: string }> {
  const until = clock.now() + API_LIMITS.searchMs;
  const pages: PageRecord[] = [];
  let room: number = API_LIMITS.payloadBytes - 100_000;
  let [, after = '', at = await source.firstCursor()] = CURSOR.exec(cursor ?? '') ?? [];
  for (;;) {
    const { entries, next } = await source.batch(at);
    // A count of records would lose its place if the batch changed between two calls, and an id does not.
    const rest = entries
      .filter(({ result }) => !state || state === (result?.state ?? 'pending'))
      .map((entry) => ({ ...entry, id: idOf(entry.request) }))
      .filter(({ id }) => id > after)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    for (const { id, request, result } of rest) {
      const record = toRecord(request, result);
      room -= Buffer.byteLength(JSON.stringify(record));
      if (pages.length === limit || (room < 0 && pages.length > 0)) return { pages, next: `${after}~${at}` };
      pages.push(record);
      after = id;
    }
    if (next === undefined) return { pages };
    [after, at] = ['', next];
    if (clock.now() > until) return { pages, next: `~${at}` };
  }
}

function contentOf(page: StoredPage): object {
  const { headers, contentType = '' } = page;
  return TEXT_TYPE.test(contentType)
    ? { headers, bodyEncoding: 'text', body: page.html }
    : { headers, bodyEncoding: 'base64', body: page.body.toString('base64') };
}

export const PAGE_ROUTES: Route[] = [
  route({
    name: 'listPages',
    method: 'get',
    path: '/crawls/{id}/pages',
    summary: "List a crawl's records",
    query: pagesQuery,
    reply: z.object({ pages: z.array(recordSchema), next: nextSchema.optional() }),
    handle: async (call) => listPages(await sourceOf(call), call.backend.clock, call.query),
  }),
  route({
    name: 'getPage',
    method: 'get',
    path: '/crawls/{id}/page',
    summary: 'Get one record, with its links, headers and body',
    query: z.object({
      url: z.string().optional(),
      key: z.string().describe('Instead of url, for a record that has a key').optional(),
    }),
    reply: pageSchema,
    async handle(call) {
      const source = await sourceOf(call);
      const { url, key = url && toSeed(url).request.url } = call.query;
      if (!key) throw new InputError('Name the page, with the parameter url or key');
      const entry = await source.find(key);
      if (!entry) throw new NotFoundError(`The crawl has no record of ${quote(key)}`);
      const place = entry.result?.warc;
      const page = toStoredPage(entry, place && (await source.read(place.blob, place)));
      return { ...page, links: page.links, ...(place && contentOf(page)) };
    },
  }),
];
