import { toRecord } from '../record.js';
import type { ExtraField } from './choices.js';
import { hasContent } from './filters.js';
import type { ExportPlan } from './options.js';
import type { SelectedPage, Selection } from './selection.js';

/** A line of JSON Lines, CSV or Parquet. */
export type OutputRow = Record<string, unknown>;

const isObject = (value: unknown): value is OutputRow =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Those of `fields` that are made from the body. Without any, no body is read. */
export function formsFor(fields: ExtraField[]): Exclude<ExtraField, 'links'>[] | undefined {
  const forms = fields.filter((field) => field !== 'links');
  return forms.length > 0 ? forms : undefined;
}

export function recordWith(
  fields: ExtraField[],
  { request, result, forms }: Omit<SelectedPage, 'position'>,
): OutputRow {
  const row: OutputRow = toRecord(request, result) as object as OutputRow;
  if (!result?.warc) return row;
  for (const field of fields) row[field] = field === 'links' ? (result.links ?? []) : forms[field];
  return row;
}

/** A row for each record, emitted item or chunk. */
export async function* rowsOf(selection: Selection, plan: ExportPlan): AsyncGenerator<OutputRow> {
  const isChunks = plan.format === 'chunks';
  for await (const page of isChunks ? selection.pages(['chunks'], hasContent) : selection.pages(formsFor(plan.with))) {
    for (const row of isChunks ? chunkRows(page) : plan.data ? dataRows(page) : [recordWith(plan.with, page)]) {
      selection.totals.written++;
      yield plan.flatten ? Object.fromEntries(leavesOf(row)) : row;
    }
  }
}

const dataRows = ({ request, result }: SelectedPage): OutputRow[] =>
  (result?.data ?? []).map((item) => ({ pageUrl: request.url, ...(isObject(item) ? item : { value: item }) }));

function chunkRows({ request: { url, key }, result, forms }: SelectedPage): OutputRow[] {
  return (forms.chunks ?? []).map(({ id, ...chunk }) => ({ id, url, key, title: result?.title, ...chunk }));
}

/** Each nested field under its dotted path. A list stays one value, and a dot within a name is escaped. */
function leavesOf(row: OutputRow, prefix = ''): [string, unknown][] {
  return Object.entries(row).flatMap(([name, value]) => {
    const path = prefix + name.replace(/[.\\]/g, '\\$&');
    return isObject(value) ? leavesOf(value, `${path}.`) : [[path, value]];
  });
}
