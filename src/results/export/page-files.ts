import { toRecord } from '../record.js';
import type { Entry } from '../source.js';
import type { Format } from './choices.js';
import { bodyFileNameOf, fileNameOf } from './file-name.js';
import { hasContent } from './filters.js';
import { toJsonLine } from './json-lines.js';
import type { Selection } from './selection.js';

/** A page as a file of its own: its Markdown, or its body. */
export interface PageFile {
  entry: Entry;
  /** Below the export's folder, with forward slashes. */
  name: string;
  bytes: Buffer;
  contentType: string;
}

export const nameOf = (format: Format, { request, result }: Entry): string =>
  format === 'files' ? bodyFileNameOf(request, result?.contentType) : fileNameOf(request);

export async function* pageFiles(
  selection: Selection,
  format: Format,
  isWanted: (entry: Entry) => boolean = () => true,
): AsyncGenerator<PageFile> {
  const isBody = format === 'files';
  const pages = selection.pages([isBody ? 'body' : 'markdown'], (entry) => hasContent(entry) && isWanted(entry));
  for await (const entry of pages) {
    const { body, markdown } = entry.forms;
    const bytes = isBody || markdown === undefined ? body : Buffer.from(`${frontMatterOf(entry)}\n${markdown}\n`);
    if (!bytes) continue;
    const contentType = isBody ? bodyTypeOf(entry) : 'text/markdown; charset=utf-8';
    selection.totals.written++;
    yield { entry, name: nameOf(format, entry), bytes, contentType };
  }
}

/** The site's own, if that can go into a header. */
const bodyTypeOf = ({ result }: Entry): string =>
  /^[ -~]{1,200}$/.exec(result?.contentType ?? '')?.[0] ?? 'application/octet-stream';

/** A JSON value is valid YAML, and stays on its line. */
function frontMatterOf({ request, result }: Entry): string {
  const { url, title, description, depth, fetchedAt } = toRecord(request, result);
  const fields = Object.entries({ url, title, description, depth, fetchedAt });
  const lines = fields.flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${toJsonLine(value)}\n`));
  return `---\n${lines.join('')}---\n`;
}

/** Whether two files of one page differ in no more than `depth` and `fetchedAt`, which move with each crawl. */
export function isSameFile(format: Format, a: Buffer, b: Buffer): boolean {
  const lasting = (bytes: Buffer): string => bytes.toString('latin1').replace(/^depth: \d+\n(fetchedAt: .*\n)?/m, '');
  return format === 'files' ? a.equals(b) : lasting(a) === lasting(b);
}
