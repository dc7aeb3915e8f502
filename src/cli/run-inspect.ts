import { inspectPage } from '../local/inspect.js';
import { loadCrawler } from '../local/load-crawler.js';
import { InputError } from '../model/errors.js';
import type { Options } from '../model/options.js';
import { counted, size } from '../results/figures.js';
import type { Inspection } from '../results/inspection.js';
import { StoredCrawl } from '../results/stored-crawl.js';
import { EXIT } from './exit.js';
import { type TargetFlags, withTarget } from './target.js';
import { printable } from './terminal.js';

export interface InspectFlags extends TargetFlags {
  from?: string;
  crawler?: string;
  type?: string;
  select?: string;
  json?: boolean;
}

const SHOWN = 20;
const LINE_LENGTH = 200;

/** Returns the exit code. */
export async function runInspect(url: string, flags: InspectFlags, options: Options): Promise<number> {
  const { from, api, crawler, type, select } = flags;
  if (api !== undefined && from === undefined) throw new InputError('With --api, name the crawl: --from ID');
  const module = crawler === undefined ? undefined : await loadCrawler(crawler);
  const program = { options: { ...module?.options, ...options }, hooks: module?.hooks ?? {} };
  const inspect = (stored?: StoredCrawl): Promise<Inspection> =>
    inspectPage(url, program, { from: stored, type, select });
  const seen = await (from === undefined
    ? inspect()
    : withTarget(from, flags, ({ source }) => inspect(new StoredCrawl(source))));
  console.log(
    flags.json ? JSON.stringify(seen, null, 2) : printable(describe(seen, flags).join('\n').replaceAll('\t', '    ')),
  );
  return seen.record.state === 'fetched' ? EXIT.ok : EXIT.fault;
}

function describe(
  { record, links, isShell, matches, data, enqueued, markdown }: Inspection,
  { select, crawler }: InspectFlags,
): string[] {
  const { url, state, status, contentType, bytes, title, reason, message } = record;
  const facts = [
    status && `HTTP ${status}`,
    contentType,
    bytes && size(bytes),
    links.length && counted(links.length, 'link'),
  ];
  const lines = [url, `  ${[state, ...facts].filter(Boolean).join(', ')}`];
  if (title) lines.push(`  title: ${title}`);
  if (reason) lines.push(`  ${reason}: ${message}`);
  if (isShell) lines.push('  It seems to be an empty shell that scripts fill. Try --render.');
  if (select !== undefined) {
    const elements = matches.map(({ html }) => oneLine(html));
    lines.push(...section(`${select} matches ${counted(elements.length, 'element')}`, elements));
  }
  if (crawler !== undefined && state === 'fetched') {
    const items = data.map((item) => JSON.stringify(item));
    const requests = enqueued.map((request) => (request.type ? `${request.url} (${request.type})` : request.url));
    lines.push(...section(`Emitted ${counted(items.length, 'item')}`, items));
    lines.push(...section(`Enqueued ${counted(requests.length, 'request')}`, requests));
  }
  if (select === undefined && crawler === undefined && markdown) lines.push('', markdown);
  return lines;
}

function section(heading: string, items: string[]): string[] {
  const shown = items.length > SHOWN ? [...items.slice(0, SHOWN), '… --json shows all'] : items;
  return ['', heading + (shown.length > 0 ? ':' : '.'), ...shown.map((item) => `  ${item}`)];
}

function oneLine(html: string): string {
  const line = html.replace(/\s+/g, ' ');
  return line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line;
}
