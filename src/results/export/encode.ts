import { pipeline, type Transform } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { afterSurvey, fixedColumns, hasOpenColumns, type TypedColumn } from './columns.js';
import type { PlacedPlan } from './endings.js';
import { joined, jsonLines } from './json-lines.js';
import { llmsFullText, llmsIndex } from './llms.js';
import { type OutputRow, rowsOf } from './rows.js';
import type { Selection } from './selection.js';
import { warcMembers } from './warc-records.js';

type Output = AsyncIterable<string | Uint8Array>;

/** An export as one stream, which starts when it is first read. `columns` are given if they are known already. */
export async function* encode(selection: Selection, plan: PlacedPlan, columns?: TypedColumn[]): Output {
  if (plan.format === 'warc') {
    const members = warcMembers(selection);
    yield* plan.gzip ? members : through(members, createGunzip({ chunkSize: 64 * 1024 }));
  } else {
    const plain = uncompressed(selection, plan, columns);
    yield* plan.gzip ? through(plain, createGzip()) : plain;
  }
}

function uncompressed(selection: Selection, plan: PlacedPlan, columns?: TypedColumn[]): Output {
  const { format } = plan;
  if (format === 'llms') return joined(llmsIndex(selection));
  if (format === 'llms-full') return joined(llmsFullText(selection));
  if (format === 'markdown' || format === 'files') return filesInOne(selection, plan);
  if (format === 'jsonl' || format === 'chunks') return joined(jsonLines(rowsOf(selection, plan)));

  async function* table(rows: AsyncIterable<OutputRow>, all: TypedColumn[]): Output {
    if (format === 'parquet') return yield* (await import('./parquet.js')).parquetBytes(rows, all);
    const { csvLines } = await import('./csv.js');
    const names = all.map(([name]) => name);
    yield* joined(csvLines(rows, names, selection.totals));
  }
  const rows = rowsOf(selection, plan);
  if (columns || !hasOpenColumns(plan)) return table(rows, columns ?? fixedColumns(plan));
  return afterSurvey(rows, fixedColumns(plan), table);
}

/** In a ZIP archive, or one after another. */
async function* filesInOne(selection: Selection, { format, container }: PlacedPlan): Output {
  const files = (await import('./page-files.js')).pageFiles(selection, format);
  async function* zipEntries(): AsyncGenerator<{ name: string; input: Buffer }> {
    for await (const { name, bytes } of files) yield { name, input: bytes };
  }
  if (container === 'zip') yield* (await import('client-zip')).makeZip(zipEntries());
  else for await (const { bytes } of files) yield Buffer.concat([bytes, Buffer.from('\n')]);
}

/** A fault on either side ends the loop that reads the result. */
const through = (output: Output, transform: Transform): AsyncIterable<Buffer> => pipeline(output, transform, () => {});
