import { reportHtml } from '#console/html.js';
import type { CrawlStatus } from '../../model/status.js';
import { LISTED_CHANGES, type PageChange, toPageChange, withDiff } from '../changes.js';
import { type Destination, writeTo } from '../destination.js';
import { Selection } from '../export/selection.js';
import { type CrawlSource, type Entry, throwIfDamaged } from '../source.js';
import { SOMEWHERE, type Whereabouts } from '../whereabouts.js';
import { Auditor, type AuditResult } from './audit.js';
import { type LinkFindings, linkFindingsOf } from './findings.js';
import { type ListedPage, REPORT_LIMITS, type Sample, shortTitle, toListed } from './listing.js';

/** All that a report shows. src/console/report turns it into a page. */
export interface Report {
  status: CrawlStatus;
  whereabouts: Whereabouts;
  findings: LinkFindings & AuditResult;
  changes: PageChange[];
  pages: Sample<ListedPage>;
}

export interface ReportOptions {
  /** How the commands that the report suggests name the crawl. */
  whereabouts?: Whereabouts;
  signal?: AbortSignal;
}

/** One self-contained HTML file. Of a damaged crawl it shows what is left, and then rejects, naming the files. */
export async function writeReport(source: CrawlSource, to: Destination, options: ReportOptions = {}): Promise<void> {
  let damaged: string[] = [];
  async function* text(): AsyncGenerator<string> {
    const report = await reportOf(source, options);
    damaged = report.findings.damaged;
    yield* reportHtml(report);
  }
  await writeTo(to, text(), options.signal);
  throwIfDamaged(damaged);
}

export async function reportOf(source: CrawlSource, options: ReportOptions): Promise<Report> {
  const { whereabouts = SOMEWHERE, signal } = options;
  const status = await source.status();
  const pages: Report['pages'] = { first: [], count: 0 };
  const auditor = new Auditor();
  function onBatch(entries: Entry[]): void {
    auditor.add(entries);
    for (const entry of entries) if (pages.count++ < REPORT_LIMITS.pages) pages.first.push(toListed(entry));
  }
  const links = await linkFindingsOf(source, status, { whereabouts, signal, onBatch });
  const damaged = new Set(links.damaged);
  const changes = status.changes ? await firstChanges(source, damaged, signal) : [];
  return { status, whereabouts, findings: { ...links, ...auditor.result(), damaged: [...damaged] }, changes, pages };
}

async function firstChanges(source: CrawlSource, damaged: Set<string>, signal?: AbortSignal): Promise<PageChange[]> {
  const changes: PageChange[] = [];
  let diffs = 0;
  for await (const entry of new Selection(source, { change: LISTED_CHANGES, signal }).pages()) {
    const hasDiff = entry.result?.change === 'changed' && diffs++ < REPORT_LIMITS.diffs;
    const { title, diff, ...rest } = hasDiff ? await withDiff(source, entry, damaged) : toPageChange(entry);
    changes.push({ ...rest, title: shortTitle(title), diff: diff && firstLines(diff) });
    if (changes.length === REPORT_LIMITS.changes) break;
  }
  return changes;
}

function firstLines(diff: string): string {
  if (diff.length <= REPORT_LIMITS.diffLength) return diff;
  const kept = diff.slice(0, diff.lastIndexOf('\n', REPORT_LIMITS.diffLength));
  return `${kept}\n@@ The rest is left out. ripplecrawl changes --diff shows it. @@`;
}
