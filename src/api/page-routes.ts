import * as z from 'zod';
import { InputError, NotFoundError } from '../model/errors.js';
import { quote } from '../model/request.js';
import { toSeed } from '../model/seeds.js';
import { isText } from '../page/is-text.js';
import { mediaTypeOf } from '../page/media-type.js';
import { memberReader } from '../results/bodies.js';
import { LISTED_CHANGES, toPageChange, withDiff } from '../results/changes.js';
import { convert } from '../results/convert.js';
import { filterOf } from '../results/export/filters.js';
import type { ExportPlan } from '../results/export/options.js';
import { formsFor, recordWith } from '../results/export/rows.js';
import type { CrawlSource, Entry } from '../results/source.js';
import type { StoreSource } from '../results/store-source.js';
import { toStoredPage } from '../results/stored-page.js';
import { explain } from '../results/why.js';
import { sourceOf, withinCall } from './call.js';
import { exportParameters, planOf } from './export-query.js';
import { listFound, PAGING_FIELDS, PAGING_PARAMETERS } from './paging.js';
import { neededParameter, splitAtCommas, switchParameter } from './parameters.js';
import { type Route, route } from './route.js';
import { changeSchema, explanationSchema, filledRecordSchema, pageSchema } from './schemas.js';

const FIELD_PARAMETERS = exportParameters('with', 'content', 'remove', 'links');
const PAGE_PARAMETERS = {
  url: z.string().optional(),
  key: z.string().describe('Instead of url, for a record that has a key').optional(),
};
const facetParameter = z.array(z.string()).describe('Only records with one of these values').optional();

async function findEntry(
  source: StoreSource,
  { url, key, unlinked }: { url?: string; key?: string; unlinked?: boolean },
): Promise<Entry> {
  const wanted = key ?? (url && toSeed(url).request.url);
  if (!wanted) throw new InputError('Name the page, with the parameter url or key');
  const entry = await source.find(wanted, { unlinked });
  if (!entry) throw new NotFoundError(`The crawl has no record of ${quote(wanted)}`);
  return entry;
}

/** A record with the fields that the plan adds. */
async function filledRecord(source: CrawlSource, entry: Entry, plan: ExportPlan): Promise<object> {
  const place = entry.result?.warc;
  const { content, remove, links } = plan;
  const forms = formsFor(plan.with);
  const converted =
    place &&
    forms &&
    (await convert(entry.request, await memberReader(source)(place), { forms, content, remove, links }));
  return { ...recordWith(plan.with, { ...entry, forms: converted ?? {} }), fault: converted?.fault };
}

async function recordWithBody(source: CrawlSource, entry: Entry): Promise<object> {
  const place = entry.result?.warc;
  const page = toStoredPage(entry, place && (await source.read(place.blob, place)));
  if (!place) return page;
  const { headers, body } = page;
  return isText(mediaTypeOf(headers), body)
    ? { ...page, headers, bodyEncoding: 'text', body: page.html }
    : { ...page, headers, bodyEncoding: 'base64', body: body.toString('base64') };
}

export const PAGE_ROUTES: Route[] = [
  route({
    name: 'listPages',
    method: 'get',
    path: '/crawls/{id}/pages',
    summary: "List or search a crawl's records",
    query: z.object({
      ...PAGING_PARAMETERS,
      ...exportParameters('state', 'change', 'type'),
      ...{ status: facetParameter, host: facetParameter, depth: facetParameter, reason: facetParameter },
      ...FIELD_PARAMETERS,
    }),
    reply: z.object({ pages: z.array(filledRecordSchema), ...PAGING_FIELDS }),
    async handle(call) {
      const { q, limit, cursor, status, host, depth, reason, ...options } = call.query;
      const plan = planOf(options);
      const facets = Object.entries({ status, host, depth, reason }).map(([name, list = []]) => [
        name,
        splitAtCommas(list),
      ]);
      const search = { ...plan, q, ...Object.fromEntries(facets) };
      const { items, ...rest } = await listFound(call, search, (source, entry) => filledRecord(source, entry, plan));
      return { pages: items, ...rest };
    },
  }),
  route({
    name: 'getPage',
    method: 'get',
    path: '/crawls/{id}/page',
    summary: 'Get one record with its links and headers, and its body or else the fields that with names',
    query: z.object({ ...PAGE_PARAMETERS, ...FIELD_PARAMETERS }),
    reply: pageSchema,
    async handle(call) {
      const { url, key, ...options } = call.query;
      const plan = planOf(options);
      const source = await sourceOf(call);
      const entry = await findEntry(source, { url, key });
      const page = options.with
        ? await filledRecord(source, entry, { ...plan, with: [...plan.with, 'headers'] })
        : await recordWithBody(source, entry);
      return { ...page, links: entry.result?.links ?? [] };
    },
  }),
  route({
    name: 'explainUrl',
    method: 'get',
    path: '/crawls/{id}/why',
    summary: 'Get the chain of links to a URL, or what left it out',
    query: z.object({
      url: neededParameter,
      key: z.string().describe('For a record that has a key').optional(),
    }),
    reply: explanationSchema,
    async handle(call) {
      const source = await sourceOf(call);
      const wanted = { ...toSeed(call.query.url).request, key: call.query.key };
      return withinCall(call, 'Run ripplecrawl why, with --api.', (signal) => explain(source, wanted, signal));
    },
  }),
  route({
    name: 'listChanges',
    method: 'get',
    path: '/crawls/{id}/changes',
    summary: 'List the pages that were added, changed or removed, or with url or key only that one',
    query: z.object({
      ...PAGING_PARAMETERS,
      ...PAGE_PARAMETERS,
      ...exportParameters('change', 'type'),
      diff: switchParameter.describe('Add a diff of the Markdown, and the fields that differ'),
    }),
    reply: z.object({ changes: z.array(changeSchema), ...PAGING_FIELDS }),
    async handle(call) {
      const { q, url, key, diff, change, type } = call.query;
      const search = { ...planOf({ change: change ?? LISTED_CHANGES, type }), q };
      const describe = (source: CrawlSource, entry: Entry): object =>
        diff ? withDiff(source, entry) : toPageChange(entry);
      if (url === undefined && key === undefined) {
        const { items, ...rest } = await listFound(call, search, describe);
        return { changes: items, ...rest };
      }
      const source = await sourceOf(call);
      const entry = await findEntry(source, { url, key, unlinked: true });
      return { changes: (await filterOf(source, search))(entry) ? [await describe(source, entry)] : [], searched: 1 };
    },
  }),
];
