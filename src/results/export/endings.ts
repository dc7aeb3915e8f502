import { basename, extname } from 'node:path';
import { InputError } from '../../model/errors.js';
import { type Format, isFolder } from './choices.js';
import { type ExportOptions, type ExportPlan, parseExport } from './options.js';

/** How each format is named and served when it is one file. */
const FILE_KINDS: Record<Format, { ending: string; contentType: string }> = {
  jsonl: { ending: '.jsonl', contentType: 'application/jsonl' },
  csv: { ending: '.csv', contentType: 'text/csv; charset=utf-8' },
  parquet: { ending: '.parquet', contentType: 'application/vnd.apache.parquet' },
  warc: { ending: '.warc', contentType: 'application/warc' },
  markdown: { ending: '.zip', contentType: 'application/zip' },
  chunks: { ending: '.jsonl', contentType: 'application/jsonl' },
  llms: { ending: '.txt', contentType: 'text/plain; charset=utf-8' },
  'llms-full': { ending: '.txt', contentType: 'text/plain; charset=utf-8' },
  files: { ending: '.zip', contentType: 'application/zip' },
};

/** The name and type of an export that is one file. */
export function fileOf({ format, gzip }: ExportPlan, stem: string): { name: string; contentType: string } {
  const { ending, contentType } = FILE_KINDS[format];
  return gzip ? { name: `${stem}${ending}.gz`, contentType: 'application/gzip' } : { name: stem + ending, contentType };
}

/** The formats that a file with this ending may hold. The first is the default. */
const BY_ENDING = new Map<string, Format[]>([
  ['.jsonl', ['jsonl', 'chunks']],
  ['.ndjson', ['jsonl', 'chunks']],
  ['.csv', ['csv']],
  ['.parquet', ['parquet']],
  ['.warc', ['warc']],
  ['.md', ['markdown', 'llms', 'llms-full']],
  ['.zip', ['markdown', 'files']],
]);

/** Programs would fail on a file with one of these endings, whichever format it held. */
const FOREIGN = /^\.(xls[xm]?|ods|tsv|xml|html?|pdf|docx?|ya?ml|db|sqlite3?|avro|orc|arrow|tar|tgz|bz2|xz|zst|br|7z)$/;

export interface PlacedPlan extends ExportPlan {
  /** How a format with a file for each page is written. Without it, Markdown is one text. */
  container?: 'folder' | 'zip';
}

/** Works out from the destination what the options leave open. A file is never of another format than its name says. */
export function toPlan(options: ExportOptions): PlacedPlan {
  if (!options?.to) throw new InputError('An export needs "to": a path or a stream');
  const { to, sync, onFault, signal, ...request } = options;
  const path = typeof to === 'string' ? to : undefined;
  const fullName = path === undefined || /[/\\]$/.test(path) ? '' : basename(path).toLowerCase();
  const name = fullName.replace(/\.gz$/, '');
  const ending = extname(name);
  const named = name === 'llms.txt' ? 'llms' : name === 'llms-full.txt' ? 'llms-full' : BY_ENDING.get(ending)?.[0];
  const isNamed = !request.format || (request.format === 'llms' && named === 'llms-full');
  const format = isNamed ? (named ?? (sync ? 'markdown' : undefined)) : request.format;
  const gzip = name !== fullName || (BY_ENDING.has(ending) ? false : request.gzip);
  if (request.gzip && !gzip) throw new InputError('The name of a compressed file has to end in .gz');
  // `parseExport` refuses gzip for Markdown, which it takes for a folder. With a name in .gz, it is one text.
  const plan = parseExport({ ...request, format, gzip: format === 'markdown' ? false : gzip });
  plan.gzip = gzip ?? plan.gzip;

  if (FOREIGN.test(ending) || (ending && !format)) {
    const known = [...BY_ENDING.keys()].join(', ');
    const hint = FOREIGN.test(ending) ? '' : ' For another ending, name the format.';
    throw new InputError(`No format of export has the ending ${ending}. The endings are ${known}.${hint}`);
  }
  if (BY_ENDING.get(ending)?.includes(plan.format) === false) {
    throw new InputError(`A file that ends in ${ending} cannot hold the format ${plan.format}`);
  }
  const container = isFolder(plan.format) ? containerOf(plan, path, ending) : undefined;
  if (sync && container !== 'folder') throw new InputError('A sync needs a folder, and the format markdown or files');
  return { ...plan, container };
}

function containerOf({ format, gzip }: ExportPlan, path: string | undefined, ending: string): PlacedPlan['container'] {
  if (ending === '.zip' || (path === undefined && format === 'files')) return 'zip';
  return path === undefined || gzip || ending === '.md' ? undefined : 'folder';
}
