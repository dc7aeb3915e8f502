import {
  claimExport,
  type ExportRow,
  type ExportStatus,
  exportKey,
  exportStatusOf,
  isWriting,
  type NamedExport,
  readExports,
  updateExport,
} from '../api/exports.js';
import { isBeingDeleted, isFinished } from '../api/removal.js';
import type { Sink } from '../results/export/parts.js';
import { StoreSource } from '../results/store-source.js';
import { findCrawl } from '../storage/crawls.js';
import type { CrawlRow } from '../storage/rows.js';
import { EXPORTS_FOLDER, type Loop } from './config.js';
import type { Stack } from './stack.js';

const folderOf = (crawl: string): string => `${EXPORTS_FOLDER}${crawl}/`;

export const exportsLocationOf = ({ ports }: Stack, crawl: string): string => ports.blobs.locationOf(folderOf(crawl));

const jobOf = ({ run, exportJob }: Loop): string => exportJob ?? `run-${run}`;

/** A crawl that stopped short gets none by itself, since they would be taken for the whole site. */
export const exportsDueOf = (crawl: CrawlRow): NamedExport[] =>
  isFinished(crawl) ? ((crawl.exports ?? []) as NamedExport[]) : [];

async function exportsOfJob({ ports }: Stack, loop: Loop): Promise<ExportRow[]> {
  return (await readExports(ports, loop.crawl)).filter(({ job }) => job === jobOf(loop));
}

/** Writes parts of the loop's exports until the time is up, and at least one. Returns whether all are done. */
export async function writeExports(stack: Stack, loop: Loop, until: number): Promise<boolean> {
  const { ports } = stack;
  const isTimeUp = (): boolean => ports.clock.now() >= until;
  const crawl = (await findCrawl(ports.table, loop.crawl))?.value;
  for (const request of crawl && crawl.run === loop.run ? exportsDueOf(crawl) : []) {
    await claimExport(ports, loop.crawl, request, jobOf(loop));
  }
  do {
    const row = (await exportsOfJob(stack, loop)).find(isWriting);
    if (!row) return true;
    await updateExport(ports, loop.crawl, row, await writePart(stack, loop.crawl, row, isTimeUp));
  } while (!isTimeUp());
  return false;
}

async function writePart(
  { ports, logger }: Stack,
  id: string,
  { request: { name, ...request }, progress: before }: ExportRow,
  isTimeUp: () => boolean,
): Promise<Partial<ExportRow>> {
  const crawl = (await findCrawl(ports.table, id))?.value;
  if (!crawl?.ended || isBeingDeleted(crawl)) return { state: 'failed', message: 'The crawl was resumed or deleted' };
  const folder = `${folderOf(id)}${name}/`;
  if (!before) await ports.blobs.remove(folder);

  const { exportPart } = await import('../results/export/parts.js');
  const sink: Sink = { write: (file, bytes, contentType) => ports.blobs.write(folder + file, bytes, contentType) };
  const progress = await exportPart(new StoreSource(ports, id), request, sink, { progress: before, isTimeUp });
  if (!progress.done) return { progress };
  const { parts, written, unconverted, damaged } = progress;
  logger.info('Export written', { crawl: id, name, parts, written, unconverted, damaged });
  if (damaged.length === 0) return { progress, state: 'written' };
  const message = `It lacks the pages of damaged files, such as ${damaged[0]}. Resume the crawl with retryFailed.`;
  return { progress, state: 'failed', message };
}

/** Returns whether there were any. */
export async function failExports(stack: Stack, loop: Loop, message: string): Promise<boolean> {
  const rows = (await exportsOfJob(stack, loop)).filter(isWriting);
  for (const row of rows) await updateExport(stack.ports, loop.crawl, row, { state: 'failed', message });
  return rows.length > 0;
}

export async function exportStatusesOf(stack: Stack, loop: Loop): Promise<ExportStatus[]> {
  return (await exportsOfJob(stack, loop)).map((row) => exportStatusOf(row, exportsLocationOf(stack, loop.crawl)));
}

/** Returns `false` while one is being written, which ends with its present part. */
export async function deleteExports({ ports }: Stack, crawl: string): Promise<boolean> {
  const rows = await readExports(ports, crawl);
  if (rows.some(isWriting)) return false;
  await ports.blobs.remove(folderOf(crawl));
  await ports.table.delete(rows.map(({ request }) => exportKey(crawl, request.name)));
  return true;
}
