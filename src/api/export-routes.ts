import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import * as z from 'zod';
import { isFolder } from '../results/export/choices.js';
import { encode } from '../results/export/encode.js';
import { fileOf } from '../results/export/endings.js';
import { exportSchema } from '../results/export/options.js';
import { Selection } from '../results/export/selection.js';
import { type CrawlSource, throwIfDamaged } from '../results/source.js';
import { crawlOf, readBody, sourceOf, withinCall } from './call.js';
import { exportParameters, planOf } from './export-query.js';
import { exporterOf, exportStatusOf, readExports, startExport } from './export-rows.js';
import { exportStatusSchema, namedExportSchema, parseNamedExport } from './exports.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';
import { refuseIfBeingDeleted } from './removal.js';
import { repliesFolder, seeOther } from './reply.js';
import { type Route, route } from './route.js';

const ADVICE = 'Have the export written to S3, with POST /crawls/{id}/exports.';

export const EXPORT_QUERY = z.object(exportParameters(...exportSchema.keyof().options));

/** An export as an attachment named after `id`, made as it is read. If the crawl is damaged, it breaks off at its end. */
export function downloadOf(
  source: CrawlSource,
  id: string,
  query: Record<string, unknown>,
  signal?: AbortSignal,
): Response {
  const plan = planOf(query);
  const selection = new Selection(source, { ...plan, signal });
  async function* bytes(): AsyncGenerator<string | Uint8Array> {
    yield* encode(selection, { ...plan, container: isFolder(plan.format) ? 'zip' : undefined });
    throwIfDamaged(selection.damaged);
  }
  const { name, contentType } = fileOf(
    plan,
    plan.format.startsWith('llms') ? plan.format : id.replace(/[^\w.-]/g, '_'),
  );
  return new Response(Readable.toWeb(Readable.from(bytes(), { objectMode: false })), {
    headers: { 'content-type': contentType, 'content-disposition': `attachment; filename="${name}"` },
  });
}

async function wholeBody({ body }: Response): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of body ?? []) {
    bytes += piece.length;
    if (bytes > API_LIMITS.stackExportBytes) throw new Refusal(422, `The export is too large for one call. ${ADVICE}`);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

export const EXPORT_ROUTES: Route[] = [
  route({
    name: 'downloadExport',
    method: 'get',
    path: '/crawls/{id}/export',
    summary: 'Download an export, with Markdown and files in a ZIP archive',
    query: EXPORT_QUERY,
    async handle(call) {
      const { blobs, links } = call.backend;
      const source = await sourceOf(call);
      const { id } = source;
      if (!links) return downloadOf(source, id, call.query);

      const bytes = await withinCall(call, ADVICE, (signal) => wholeBody(downloadOf(source, id, call.query, signal)));
      const blob = `${repliesFolder(id)}${randomUUID()}/${fileOf(planOf(call.query), id).name}`;
      await blobs.create(blob, bytes);
      return seeOther(await links.download(blob));
    },
  }),
  route({
    name: 'startExport',
    method: 'post',
    path: '/crawls/{id}/exports',
    summary: 'Have the server write an export of an ended crawl, in place of any with its name',
    body: namedExportSchema,
    status: 202,
    reply: exportStatusSchema,
    async handle(call) {
      const crawl = await crawlOf(call);
      refuseIfBeingDeleted(crawl);
      return startExport(call.backend, crawl, parseNamedExport(await readBody(call.request)));
    },
  }),
  route({
    name: 'listExports',
    method: 'get',
    path: '/crawls/{id}/exports',
    summary: 'List the exports that the server has written, or is writing',
    reply: z.object({ exports: z.array(exportStatusSchema) }),
    async handle(call) {
      const { id } = await crawlOf(call);
      const folder = exporterOf(call.backend).locationOf(id);
      return { exports: (await readExports(call.backend, id)).map((row) => exportStatusOf(row, folder)) };
    },
  }),
];
