import type { Json } from '../../model/request.js';
import { isText } from '../../page/is-text.js';
import { mediaTypeOf } from '../../page/media-type.js';
import { toRecord } from '../record.js';
import type { Entry } from '../source.js';
import { toStoredPage, withMembers } from '../stored-page.js';
import type { ExtraField } from './choices.js';
import type { Selection } from './select.js';

/** A line of JSON Lines, or of CSV. */
export type Row = Record<string, unknown>;

/** Bodies are read only if a field needs them. */
export async function* recordRows({ source, batches, totals }: Selection, fields: ExtraField[]): AsyncGenerator<Row> {
  const needsBody = fields.some((field) => field !== 'links');
  for await (const entries of batches) {
    if (needsBody) for await (const [entry, member] of withMembers(source, entries)) yield toRow(entry, fields, member);
    else for (const entry of entries) yield toRow(entry, fields);
    totals.written += entries.length;
  }
}

function toRow(entry: Entry, fields: ExtraField[], member?: Buffer): Row {
  const row: Row = { ...toRecord(entry.request, entry.result) };
  if (fields.length === 0 || !entry.result?.warc) return row;
  const page = toStoredPage(entry, member);
  for (const field of fields) {
    if (field === 'links' || field === 'headers' || isText(mediaTypeOf(page.headers), page.body)) {
      row[field] = page[field];
    }
  }
  return row;
}

export async function* dataRows({ batches, totals }: Selection): AsyncGenerator<Row> {
  for await (const entries of batches) {
    for (const { request, result } of entries) {
      for (const item of result?.data ?? []) {
        totals.written++;
        yield { pageUrl: request.url, ...fieldsOf(item) };
      }
    }
  }
}

const fieldsOf = (item: Json): Row =>
  typeof item === 'object' && item !== null && !Array.isArray(item) ? item : { value: item };
