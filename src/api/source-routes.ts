import * as z from 'zod';
import { NotFoundError } from '../model/errors.js';
import { quote } from '../model/request.js';
import type { Batch, CrawlSource, Entry } from '../results/source.js';
import { blobFolder } from '../storage/keys.js';
import type { ByteRange, Clock } from '../storage/ports.js';
import { crawlOf, sourceOf } from './call.js';
import { API_LIMITS } from './limits.js';
import { neededParameter } from './parameters.js';
import { Refusal } from './problem.js';
import { seeOther, withoutCredentials } from './reply.js';
import { type Route, route } from './route.js';

// A `CrawlSource` over HTTP, for exports and reports. A segment's lines hold cookies and request headers, so they are
// never handed out as they are. Its WARC holds only responses, without their cookies, and may be.

const WARC_NAME = /^segments\/\d+\/\d+\.[\da-f]+\.warc\.gz$/;
const LARGEST_RANGE = 512 * 1024 * 1024;
const GATHER_MS = 1000;

function publicEntry({ request, result }: Entry): Entry {
  return {
    request: withoutCredentials(request),
    result: result && {
      ...result,
      request: withoutCredentials(result.request),
      enqueued: result.enqueued?.map(withoutCredentials),
    },
  };
}

/** Many segments hold only a few pages, and each call to a stack takes a while, so one reply carries several. */
async function gather(source: CrawlSource, clock: Clock, from: string | undefined): Promise<Batch[]> {
  const until = clock.now() + GATHER_MS;
  const batches: Batch[] = [];
  let bytes = 0;
  let cursor = from;
  do {
    const { entries, next, damaged } = await source.batch(cursor);
    const batch = { entries: entries.map(publicEntry), next, damaged };
    bytes += JSON.stringify(batch).length;
    batches.push(batch);
    cursor = next;
  } while (cursor !== undefined && bytes < API_LIMITS.payloadBytes / 2 && clock.now() < until);
  return batches;
}

/** Any other form of range is ignored, as RFC 9110 allows. */
function rangeOf(header = ''): ByteRange | undefined {
  const [, first, last] = /^bytes=(\d{1,12})-(\d{1,12})$/.exec(header) ?? [];
  const range = { offset: Number(first), length: Number(last) - Number(first) + 1 };
  return range.length > 0 && range.length <= LARGEST_RANGE ? range : undefined;
}

const entrySchema = z.looseObject({ request: z.looseObject({}), result: z.looseObject({}).optional() });

export const SOURCE_ROUTES: Route[] = [
  route({
    name: 'readBatches',
    method: 'get',
    path: '/crawls/{id}/source/batches',
    summary: 'For the command line: walk the stored entries, a few segments at a time',
    query: z.object({ cursor: z.string().optional() }),
    reply: z.object({ batches: z.array(z.object({ entries: z.array(entrySchema), next: z.string().optional() })) }),
    handle: async (call) => ({ batches: await gather(await sourceOf(call), call.backend.clock, call.query.cursor) }),
  }),
  route({
    name: 'findEntry',
    method: 'get',
    path: '/crawls/{id}/source/entry',
    summary: 'For the command line: find one stored entry',
    query: z.object({ key: neededParameter }),
    reply: z.object({ entry: entrySchema.optional() }),
    async handle(call) {
      const entry = await (await sourceOf(call)).find(call.query.key);
      return { entry: entry && publicEntry(entry) };
    },
  }),
  route({
    name: 'readWarc',
    method: 'get',
    path: '/crawls/{id}/source/warc',
    summary: 'For the command line: read the WARC file that an entry names',
    query: z.object({ blob: neededParameter }),
    headers: { Range: 'bytes=FIRST-LAST' },
    async handle(call) {
      const { backend, request, query } = call;
      const folder = blobFolder((await crawlOf(call)).id);
      const missing = new NotFoundError(`The crawl has no WARC file ${quote(query.blob)}`);
      if (!query.blob.startsWith(folder) || !WARC_NAME.test(query.blob.slice(folder.length))) throw missing;
      if (backend.links) return seeOther(await backend.links.download(query.blob));

      const range = rangeOf(request.header('range'));
      const bytes = await backend.blobs.read(query.blob, range);
      if (!bytes) throw missing;
      const headers = { 'content-type': 'application/octet-stream' };
      if (!range) return new Response(bytes, { headers });
      if (bytes.length === 0) throw new Refusal(416, 'The range begins past the end of the file');
      const span = `bytes ${range.offset}-${range.offset + bytes.length - 1}/*`;
      return new Response(bytes, { status: 206, headers: { ...headers, 'content-range': span } });
    },
  }),
];
