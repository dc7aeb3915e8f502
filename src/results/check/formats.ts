import { escapeUTF8 } from 'entities/escape';
import type { Chunks } from '../destination.js';
import { csvLines } from '../export/csv.js';
import { toJsonLine } from '../export/json-lines.js';
import { counted, readableUrl } from '../figures.js';
import { type CheckFormat, type CheckResult, FAULT_KINDS, type Fault, type Referrer } from './faults.js';

type Failings = Pick<CheckResult, 'faults' | 'gaps'>;

/** A link in a site's menu is on every page, and one mend cures them all. */
const LISTED_LINKS = 10;

export const CHECK_WRITERS: Record<CheckFormat, (findings: Failings) => Chunks> = {
  text: ({ faults }) => faults.map((fault) => `${[headingOf(fault), ...linkLines(fault)].join('\n')}\n\n`),
  json: ({ faults }) => faults.map((fault) => `${toJsonLine({ ...fault, status: fault.status ?? null })}\n`),
  csv: ({ faults }) => csvLines(linkRows(faults), CSV_COLUMNS, { cutCells: 0 }),
  junit,
};

const headingOf = ({ kind, url, message }: Fault): string => `${kind} ${readableUrl(url)}: ${message}`;

function linkLines({ from }: Fault): string[] {
  const lines = from.slice(0, LISTED_LINKS).map(linkLine);
  if (from.length > lines.length)
    lines.push(`  and ${counted(from.length - lines.length, 'more link')}; --json has all`);
  return from.length > 0 ? lines : ['  A seed or a sitemap names it.'];
}

function linkLine({ page, href, text, written = href, via = [] }: Referrer): string {
  const redirects = via.length > 0 ? `, redirected by ${via.map(({ status }) => status).join(', ')}` : '';
  return `  on ${readableUrl(page)}: ${written.trim()}${text && ` "${text}"`}${redirects}`;
}

const CSV_COLUMNS = ['url', 'kind', 'status', 'reason', 'message', 'page', 'href', 'text', 'written'];

/** One for each link to mend. */
function* linkRows(faults: Fault[]): Generator<Record<string, unknown>> {
  for (const { from, ...fault } of faults) {
    for (const link of from.length > 0 ? from : [{}]) yield { ...fault, ...link };
  }
}

/** XML 1.0 cannot hold most control characters, even escaped. */
const xml = (text: string): string => escapeUTF8(text.replace(/[^\P{Cc}\n]|[\ufffe\uffff\p{Cs}]/gu, '\ufffd'));

function testCase(group: string, name: string, failure?: { message: string; lines: string[] }): string {
  const start = `    <testcase classname="${group}" name="${xml(name)}"`;
  if (!failure) return `${start}/>\n`;
  return `${start}><failure message="${xml(failure.message)}">${xml(failure.lines.join('\n'))}</failure></testcase>\n`;
}

/** A failed test for each fault and gap. A kind without faults gets one that passes, as an empty file fails in CI. */
function junit({ faults, gaps }: Failings): string[] {
  const failed = [
    ...faults.map((fault) => testCase(fault.kind, fault.url, { message: fault.message, lines: linkLines(fault) })),
    ...gaps.map(({ cause, text, details = [] }) => testCase('coverage', cause, { message: text, lines: details })),
  ];
  const passed = FAULT_KINDS.filter((kind) => !faults.some((fault) => fault.kind === kind)).map((kind) =>
    testCase(kind, 'no fault found'),
  );
  const totals = `name="ripplecrawl check" tests="${failed.length + passed.length}" failures="${failed.length}"`;
  return [
    `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n  <testsuite ${totals}>\n`,
    ...failed,
    ...passed,
    '  </testsuite>\n</testsuites>\n',
  ];
}
