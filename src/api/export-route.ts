import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import * as z from 'zod';
import { isFolder } from '../results/export/choices.js';
import { encode } from '../results/export/encode.js';
import { fileOf } from '../results/export/endings.js';
import { exportSchema } from '../results/export/options.js';
import { Selection } from '../results/export/selection.js';
import type { CrawlSource } from '../results/source.js';
import { exportParameters, planOf } from './export-query.js';
import { Refusal } from './problem.js';
import { repliesFolder, seeOther } from './reply.js';
import { type Route, route } from './route.js';
import { sourceOf } from './source-routes.js';

/** A stack cannot stream, and has 29 seconds for a call. */
const ON_A_STACK = { ms: 20_000, bytes: 64e6 };
const TOO_LARGE = 'The export is too large for one call. Have it written to S3, with POST /crawls/{id}/exports.';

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
    selection.throwIfDamaged();
  }
  const { name, contentType } = fileOf(
    plan,
    plan.format.startsWith('llms') ? plan.format : id.replace(/[^\w.-]/g, '_'),
  );
  return new Response(Readable.toWeb(Readable.from(bytes(), { objectMode: false })), {
    headers: { 'content-type': contentType, 'content-disposition': `attachment; filename="${name}"` },
  });
}

export const EXPORT_ROUTE: Route = route({
  name: 'downloadExport',
  method: 'get',
  path: '/crawls/{id}/export',
  summary: 'Download an export, with Markdown and files in a ZIP archive',
  query: z.object(exportParameters(...exportSchema.keyof().options)),
  async handle(call) {
    const { blobs, links } = call.backend;
    const id = call.request.param('id') ?? '';
    const source = await sourceOf(call);
    if (!links) return downloadOf(source, id, call.query);

    const timeUp = AbortSignal.timeout(ON_A_STACK.ms);
    const pieces: Uint8Array[] = [];
    let bytes = 0;
    try {
      for await (const piece of downloadOf(source, id, call.query, timeUp).body ?? []) {
        bytes += piece.length;
        if (bytes > ON_A_STACK.bytes) throw new Refusal(422, TOO_LARGE);
        pieces.push(piece);
      }
    } catch (error) {
      throw timeUp.aborted ? new Refusal(422, TOO_LARGE) : error;
    }
    const blob = `${repliesFolder(id)}${randomUUID()}/${fileOf(planOf(call.query), id).name}`;
    await blobs.create(blob, Buffer.concat(pieces));
    return seeOther(await links.download(blob));
  },
});
