import type { Writable } from 'node:stream';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../../model/errors.js';
import { toPattern } from '../../model/patterns.js';
import { CHANGES, STATES } from '../../model/record.js';
import { quote } from '../../model/request.js';
import { checkSelector } from '../../page/main-content/selectors.js';
import { EXTRA_FIELDS, FORMATS, type Format, isFolder, isTable } from './choices.js';

const noSuch = (what: string, name: string, known: readonly string[]): string =>
  `There is no ${what} ${quote(name)}. Did you mean ${closest(name.slice(0, 50), known)}? The choices are ${known.join(', ')}.`;

const choice = <const T extends readonly string[]>(what: string, known: T): z.ZodType<T[number], T[number]> =>
  z.enum(known, { error: ({ input }) => noSuch(what, String(input), known) });

const mustBe = (kind: string): { error(issue: { path?: PropertyKey[] }): string } => ({
  error: ({ path = [] }) => `"${path.join('.')}" must be ${kind}`,
});
const toggle = z.boolean(mustBe('true or false'));
const text = z.string(mustBe('text'));
const list = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item, mustBe('a list'));

const filtersShape = {
  state: list(choice('state', STATES)).describe('Only records in these states'),
  change: list(choice('change', CHANGES)).describe('Only pages that compare so with the earlier crawl'),
  type: list(text).describe('Only these request types, or content types such as text/html or image/*'),
  url: list(text).describe('Only URLs in which one of these patterns is found'),
  exclude: list(text).describe('No URL in which one of these patterns is found'),
};

/** What to export, and in which form. It is the same in the library, in the HTTP API and for a stack. */
export const exportSchema = z
  .strictObject({
    format: choice('format', FORMATS).describe('By default the ending of the file decides, and else it is jsonl'),
    with: list(choice('field', EXTRA_FIELDS)).describe('Fields to add to each record'),
    data: toggle.describe('One row for each emitted item, in place of the records'),
    flatten: toggle.describe('In CSV and Parquet, give each nested field a column, such as price.amount'),
    ...filtersShape,
    content: text.describe('A CSS selector that chooses the main content, for Markdown'),
    remove: text.describe('A CSS selector of what to leave out of Markdown'),
    links: toggle.describe('With false, Markdown keeps only the text of links, and no images'),
    chunkSize: z
      .int(mustBe('a whole number'))
      .min(50, { error: 'A chunk must be allowed 50 characters or more' })
      .describe('The most characters in a chunk (default: 2000)'),
    gzip: toggle.describe('Compress the output. By default a WARC is, and a file that ends in .gz'),
  })
  .partial();

export type ExportRequest = z.infer<typeof exportSchema>;

/** A record has to pass each filter that is given, by one of its values. */
export type Filters = Pick<ExportRequest, keyof typeof filtersShape>;

export type ExportPlan = ExportRequest & Required<Pick<ExportRequest, 'format' | 'with' | 'gzip'>>;

export interface ExportOptions extends ExportRequest {
  /** A file, a stream, or for Markdown and files a folder. */
  to: string | Writable;
  /** For a folder: write only the files that differ, and delete those of pages that are gone. */
  sync?: boolean;
  /** Is told of each page that could not be converted. The export goes on. */
  onFault?(url: string, message: string): void;
  signal?: AbortSignal;
}

/** Checks a request, and fills in its defaults. */
export function parseExport(input: unknown): ExportPlan {
  const { data: request, error } = exportSchema.safeParse(input);
  if (!request) {
    const problems = error.issues.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => noSuch('export option', key, exportSchema.keyof().options))
        : issue.message,
    );
    throw new InputError(problems.join('\n'));
  }
  const format = request.format ?? 'jsonl';
  const plan = { ...request, format, with: [...new Set(request.with)], gzip: request.gzip ?? format === 'warc' };
  for (const pattern of [plan.url ?? [], plan.exclude ?? []].flat()) toPattern(pattern);
  for (const selector of [plan.content, plan.remove]) if (selector !== undefined) checkSelector(selector);
  const problem = conflictIn(plan);
  if (problem) throw new InputError(problem);
  return plan;
}

const MARKDOWN_FORMATS: Format[] = ['markdown', 'chunks', 'llms-full'];

/** An option that would have no effect is refused, since the user expects another output than they would get. */
function conflictIn(plan: ExportPlan): string | undefined {
  const { format, data, flatten, content, remove, links } = plan;
  const hasFields = plan.with.length > 0;
  if ((data || hasFields) && !isTable(format)) {
    return `${data ? 'Emitted data' : 'Added fields'} can go to jsonl, csv or parquet, not ${format}`;
  }
  if (data && hasFields) {
    return "Rows of emitted data take no added fields. Export the records: each has its page's data.";
  }
  if (flatten && format !== 'csv' && format !== 'parquet') return `Only csv and parquet are flattened, not ${format}`;
  if (plan.chunkSize && format !== 'chunks') return `A chunk size is for the format chunks, not ${format}`;
  if (plan.gzip && isFolder(format))
    return `The format ${format} has a file for each page, and those are not compressed`;
  if ((content || remove || links === false) && !MARKDOWN_FORMATS.includes(format) && !plan.with.includes('markdown')) {
    return `Selectors and leaving out links shape Markdown. Add the field markdown, or use one of the formats ${MARKDOWN_FORMATS.join(', ')}.`;
  }
  return undefined;
}
